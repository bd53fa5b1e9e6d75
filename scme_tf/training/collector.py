"""Acting in a batch of environments."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tf_agents.specs import tensor_spec
from tf_agents.trajectories import StepType, TimeStep

from scme_tf.agents.actor import Actor
from scme_tf.common.compilation import DirectFunction
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import Steps
from scme_tf.common.tensors import Nest, lowest_values

Act = Callable[[TimeStep, dict], tuple[np.ndarray, dict]]


def compile_actor(actor: Actor, random: RandomStream | None) -> Act:
    """A function from a batched time step and the actor's state to NumPy actions and its next."""
    direct = functools.partial(DirectFunction, fuse=actor.features.has_images)
    if not actor.initial_state(1):
        choose = direct(lambda observation: actor(observation, {}, random)[0])
        return lambda time_step, state: (choose(time_step.observation).numpy(), state)

    step = direct(
        lambda observation, is_first, state: actor(
            observation, actor.restart(state, is_first), random
        )
    )

    def act(time_step: TimeStep, state: dict) -> tuple[np.ndarray, dict]:
        action, state = step(time_step.observation, time_step.step_type == StepType.FIRST, state)
        return action.numpy(), state

    return act


class Collector:
    """Gathers rollouts, each of which starts where the last one stopped.

    Attributes:
        actor_state: The actor's state before it sees the next rollout's first row.
        memory: The curiosity model's memory of the running episodes, which the loop keeps up.
    """

    def __init__(self, env: Any, act: Act, actor_state: dict, memory: Nest) -> None:
        self.env = env
        self.actor_state = actor_state
        self.memory = memory
        self._act = act
        # Starting as if an episode had just ended makes the first reset a step like any other.
        blank = lowest_values(tensor_spec.from_spec(env.time_step_spec()), [env.batch_size])
        self._before_start = tf.nest.map_structure(np.array, blank)
        self._before_start.step_type[:] = StepType.LAST

    def collect(self, length: int) -> Steps:
        """`[B, length + 1]` NumPy steps, of which the first was the last rollout's last."""
        first = time_step = self.env._current_time_step or self._before_start
        rows = []
        for _ in range(length):
            action, self.actor_state = self._act(time_step, self.actor_state)
            time_step = self.env.step(action)
            rows.append((time_step, action))
        return Steps.stack([(first, rows[0][1]), *rows])

    def get_state(self) -> dict[str, Any]:
        carried = [x.numpy().tolist() for x in tf.nest.flatten((self.actor_state, self.memory))]
        return {"environment": self.env.get_state(), "carried": carried}

    def set_state(self, state: dict[str, Any]) -> None:
        self.env.set_state(state["environment"])
        like = (self.actor_state, self.memory)
        pairs = zip(state["carried"], tf.nest.flatten(like), strict=True)
        carried = [tf.constant(values, old.dtype, old.shape) for values, old in pairs]
        self.actor_state, self.memory = tf.nest.pack_sequence_as(like, carried)
