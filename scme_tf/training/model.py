"""Everything of a run that learns."""

import copy
import inspect
from collections.abc import Callable, Sequence

import gymnasium
import numpy as np
import tensorflow as tf

from scme_tf.agents.actor import Learner
from scme_tf.agents.curious_agent import CuriousAgent
from scme_tf.common import global_generators
from scme_tf.common.randomness import derive_seed, seeded
from scme_tf.common.steps import Steps
from scme_tf.curiosity.base import Curiosity
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.observation_units import ObservationUnits, measure_observations
from scme_tf.environments.player import FIRST, LAST
from scme_tf.environments.pool import Pool
from scme_tf.environments.reward_units import RewardUnits
from scme_tf.nn.features import Features
from scme_tf.training.random_actions import random_actions

PROBE_STEPS = 16
MEASURING_STEPS = 200  # For tasks without images, whose steps are cheap.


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
        rescale: Whether actions, observations and rewards of unusual size get units.
        units: Those of the observations, if a stored run has measured them already.
        on_probe: Sees `probe` before the agent and the method are built.

    Attributes:
        agent: What the loop trains: the stock agent, or a `CuriousAgent` around it.
        pool: If set, the processes that hold the environments of loops and evaluations.
        probe: A closed environment, for its specs.
        probe_steps: `[1, T]` time steps of random play in it.
        units: Of the observations, or None without `rescale`.
        reward_units: As far as they are known before training, or None to leave rewards alone.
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
        rescale: bool = True,
        units: Sequence[ObservationUnits] | None = None,
        on_probe: Callable[[GymnasiumEnvironment], None] = lambda probe: None,
    ) -> None:
        self.task, self.seed, self.environment_pays, self.xla = task, seed, environment_pays, xla
        self._enumerate_choices, self._seeds_globals = enumerate_choices, False
        self.pool: Pool | None = None
        self.units = units or [] if rescale else None
        self.reward_units = RewardUnits() if rescale else None
        self.probe = probe = self._try_out(measure=rescale and units is None)
        on_probe(probe)
        self.action_map, self.time_step_spec = probe.action_map, probe.time_step_spec()
        self.progress = tf.Variable(0.0, trainable=False)

        extra = {"task": probe.players[0].env} if reads_task(agent) else {}
        with seeded(derive_seed(seed, "agent")):
            learner = agent(self.time_step_spec, probe.action_spec(), self.progress, **extra)
        self.agent, self.actor = learner
        if getattr(self.agent, "_reward_scale_factor", 1) != 1:  # It has been given their scale.
            self.reward_units = None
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

    def environment(self, tasks: list, seed: int) -> GymnasiumEnvironment:
        """The tasks as a batch, with actions in the form that the agent takes."""
        env = GymnasiumEnvironment(tasks, seed, self._enumerate_choices, self.units)
        seeds_globals = self._seeds_globals
        env.each(lambda player: setattr(player, "seeds_globals", seeds_globals))
        return env

    def _try_out(self, measure: bool) -> GymnasiumEnvironment:
        """Random steps show most faults of a task, its units, and if it uses global generators.

        They are the same for every seed, so that all runs of an experiment have the same units.
        """
        with (
            global_generators.global_generators_seeded(derive_seed(0, "probe")),
            self.environment([self.task()], 0) as env,
        ):
            before, generator = global_generators.states(), np.random.default_rng(0)
            (player,), time_step = env.players, env.reset()
            is_long = measure and not Features(env.observation_spec()).has_images
            observations, rewards, rows = [], [], []
            for _ in range(MEASURING_STEPS if is_long else PROBE_STEPS):
                observations.append(copy.deepcopy(player.observation))
                rows.append((time_step, action := random_actions(env, time_step, generator)))
                time_step = env.step(action)
                rewards += [player.reward] * (player.step_type != FIRST)
                if self.reward_units and player.step_type == LAST:
                    self.reward_units.observe_length(player.length)
            self.probe_steps = Steps.stack(rows).time_step
            self._seeds_globals = global_generators.have_moved(before)
            if self.reward_units:
                self.reward_units.observe(rewards)
            if measure:
                self.units = measure_observations(player.env.observation_space, observations)
            return self.environment([player.env], 0) if measure and self.units else env


def reads_task(agent: Callable[..., Learner]) -> bool:
    """Such an agent takes the meaning of its inputs from the task, so it fits others too."""
    return "task" in inspect.signature(agent).parameters
