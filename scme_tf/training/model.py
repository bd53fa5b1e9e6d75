"""Everything of a run that learns."""

import inspect
from collections.abc import Callable

import gymnasium
import numpy as np
import tensorflow as tf

from scme_tf.agents.actor import Learner
from scme_tf.agents.curious_agent import CuriousAgent
from scme_tf.common import global_generators
from scme_tf.common.randomness import derive_seed, seeded
from scme_tf.curiosity.base import Curiosity
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.training.random_actions import random_actions

PROBE_STEPS = 16


class Model:
    """The agent, its actor and the curiosity model, built for a task.

    Args:
        task: Makes one environment.
        agent: Builds a `Learner` from a time step spec, an action spec and the run's progress.
            If it has a parameter `task`, it also gets an environment.
        curiosity: Builds a method from an observation spec and an action spec.
        seed: Decides the initial weights and every random stream.
        enumerate_choices: Whether the agent needs several discrete choices made into one.
        environment_pays: Whether `CuriosityWrapper` pays the bonus, rather than the agent.
        xla: Whether XLA may be used.

    Attributes:
        agent: What the loop trains: the stock agent, or a `CuriousAgent` around it.
        probe: A closed environment, for its specs.
        progress: The share of the budget used so far.
        state: All their variables, for checkpoints.
    """

    def __init__(
        self,
        task: Callable[[], gymnasium.Env],
        agent: Callable[..., Learner],
        curiosity: Callable[..., Curiosity] | None = None,
        seed: int = 0,
        enumerate_choices: bool = False,
        environment_pays: bool = False,
        xla: bool = True,
    ) -> None:
        self.task, self.seed, self.environment_pays, self.xla = task, seed, environment_pays, xla
        self._enumerate_choices, self._seeds_globals = enumerate_choices, False
        self.probe = probe = self._try_out()
        self.action_map, self.time_step_spec = probe.action_map, probe.time_step_spec()
        self.progress = tf.Variable(0.0, trainable=False)

        extra = {"task": probe.players[0].env} if reads_task(agent) else {}
        with seeded(derive_seed(seed, "agent")):
            learner = agent(self.time_step_spec, probe.action_spec(), self.progress, **extra)
        self.agent, self.actor = learner
        self.state = tf.train.Checkpoint(agent=self.agent, actor=self.actor, progress=self.progress)
        self.curiosity = None
        if curiosity is not None:
            with seeded(derive_seed(seed, "curiosity")):
                self.curiosity = curiosity(probe.observation_spec(), probe.action_spec())
                self.curiosity.build()
            self.agent = CuriousAgent(
                self.agent, self.curiosity, not environment_pays, None if xla else False
            )
            self.state.curiosity = self.curiosity

    def environment(self, tasks: list[gymnasium.Env], seed: int) -> GymnasiumEnvironment:
        """The tasks as a batch, with actions in the form that the agent takes."""
        env = GymnasiumEnvironment(tasks, seed, self._enumerate_choices)
        for player in env.players:
            player.seeds_globals = self._seeds_globals
        return env

    def _try_out(self) -> GymnasiumEnvironment:
        """A few random steps show most faults of a task, and whether it uses global generators."""
        with (
            global_generators.global_generators_seeded(derive_seed(self.seed, "probe")),
            self.environment([self.task()], self.seed) as env,
        ):
            before, generator = global_generators.states(), np.random.default_rng(0)
            time_step = env.reset()
            for _ in range(PROBE_STEPS):
                time_step = env.step(random_actions(env, time_step, generator))
            self._seeds_globals = global_generators.have_moved(before)
        return env


def reads_task(agent: Callable[..., Learner]) -> bool:
    """Such an agent takes the meaning of its inputs from the task, so it fits others too."""
    return "task" in inspect.signature(agent).parameters
