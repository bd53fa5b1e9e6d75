"""Everything of a run that learns."""

import inspect

import gymnasium
import tensorflow as tf

from scme_tf.agents.curious_agent import CuriousAgent
from scme_tf.common.randomness import derive_seed, seeded
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.tasks import make_task
from scme_tf.training.run import Run


class Model:
    """The agent, its actor and the curiosity model, built for a run's task.

    Attributes:
        agent: What the loop trains: the stock agent, or a `CuriousAgent` around it.
        progress: The share of the budget used so far.
        state: All their variables, for checkpoints.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        probe = self.environment([self.task()], run.seed)
        self.action_map, self.time_step_spec = probe.action_map, probe.time_step_spec()
        task = probe.players[0].env
        self.action_names = getattr(task.unwrapped, "action_names", None)
        probe.close()
        self.progress = tf.Variable(0.0, trainable=False)

        extra = {"task": task} if "task" in inspect.signature(run.agent).parameters else {}
        with seeded(derive_seed(run.seed, "agent")):
            learner = run.agent(self.time_step_spec, probe.action_spec(), self.progress, **extra)
        self.agent, self.actor = learner
        self.state = tf.train.Checkpoint(agent=self.agent, actor=self.actor, progress=self.progress)
        self.curiosity = None
        if run.curiosity is not None:
            with seeded(derive_seed(run.seed, "curiosity")):
                self.curiosity = run.curiosity(probe.observation_spec(), probe.action_spec())
                self.curiosity.build()
            self.agent = CuriousAgent(
                self.agent, self.curiosity, pay_bonus=not run.environment_pays
            )
            self.state.curiosity = self.curiosity

    @property
    def curiosity_name(self) -> str:
        return self.run.curiosity_name or (self.curiosity.label if self.curiosity else "none")

    def task(self) -> gymnasium.Env:
        return make_task(self.run.env, self.run.data_dir, search_by=self.run.search_by)

    def environment(self, tasks: list[gymnasium.Env], seed: int) -> GymnasiumEnvironment:
        """The tasks as a batch, with actions in the form that the agent takes."""
        return GymnasiumEnvironment(tasks, seed, self.run.loop.enumerates_choices)
