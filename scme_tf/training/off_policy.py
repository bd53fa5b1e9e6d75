"""The loop for agents that learn from replay."""

from typing import Any

import numpy as np
import tensorflow as tf
from tf_agents.specs import tensor_spec

from scme_tf.common.compilation import DirectFunction, compiled
from scme_tf.common.errors import require, require_between, require_counts, require_non_negative
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import Steps
from scme_tf.common.tensors import Nest, repeat, time_slice
from scme_tf.training.loop import Loop
from scme_tf.training.model import Model
from scme_tf.training.replay import Replay

DEFAULT_REPLAY_STEPS = 100_000
DEFAULT_REPLAY_BYTES = 2**30
MAX_REPLAY_BYTES = 2**36


class OffPolicyLoop(Loop):
    """Plays a short rollout, then stores it and makes all the updates due in one compiled call.

    Args:
        model: What to train.
        environments: Played side by side.
        rollout_steps: Steps of each between two calls.
        updates: Updates for each one of `per`.
        per: `"steps"` or `"episodes"`.
        batch_size: Samples in an update.
        replay_capacity: Steps kept. By default 100,000, or as many as fit in 1 GiB.
        warm_up_steps: Steps in replay before the first update.
        trace_decay: λ. Each sample sums a random number of rewards, up to the agent's `n_steps`,
            and goes on after each with this chance.
    """

    enumerates_choices = True

    def __init__(
        self,
        model: Model,
        environments: int = 16,
        rollout_steps: int = 16,
        updates: float = 0.125,
        per: str = "steps",
        batch_size: int = 64,
        replay_capacity: int | None = None,
        warm_up_steps: int = 1_000,
        trace_decay: float = 1.0,
    ) -> None:
        super().__init__(model, 1, environments, rollout_steps)
        require(per in self.used, f"OffPolicyLoop.per must be 'steps' or 'episodes', not {per!r}.")
        require_non_negative(updates=updates, warm_up_steps=warm_up_steps)
        require_between(0, 1, trace_decay=trace_decay)
        require(model.agent.train_sequence_length, "This agent needs Run.loop = @OnPolicyLoop.")
        novelty = tf.TensorSpec([]) if self._scorer and self._scorer.episodic else ()
        spec = tensor_spec.from_spec(Steps(model.time_step_spec, model.action_map.spec, novelty))
        row_bytes = sum(s.shape.num_elements() * s.dtype.size for s in tf.nest.flatten(spec))
        if replay_capacity is None:
            replay_capacity = min(DEFAULT_REPLAY_STEPS, DEFAULT_REPLAY_BYTES // row_bytes)
        require_counts(batch_size=batch_size)
        require_counts(environments * rollout_steps, replay_capacity=replay_capacity)
        require(
            replay_capacity * row_bytes <= MAX_REPLAY_BYTES,
            f"A replay of {replay_capacity:,} steps needs over {MAX_REPLAY_BYTES >> 30} GiB.",
        )
        n_steps = model.agent.train_sequence_length - 1
        discount = getattr(model.agent, "agent", model.agent)._gamma
        self.replay = Replay(spec, environments, replay_capacity, n_steps, discount, trace_decay)
        self._sampling = RandomStream()
        self.states["loop"].sampling = self._sampling
        self.states["replay"] = tf.train.Checkpoint(replay=self.replay)
        self._updates, self._per, self._batch_size = updates, per, batch_size
        self._warm_up_times = max(warm_up_steps / environments, n_steps + 1)
        self._owed = 0.0
        self._update_many = compiled(lambda count: repeat(count, self._update), self._xla)
        self._call = DirectFunction(self._store_and_update, self._xla)

    def iterate(self) -> float | None:
        before = self.used[self._per]
        steps = self._collect(self.collectors[0])
        if self.replay.times_added.numpy() + self.rollout_steps >= self._warm_up_times:
            self._owed += self._updates * (self.used[self._per] - before)
        count, self._owed = divmod(self._owed, 1)
        loss = self._learn(self._call, self.collectors[0], steps, np.array(count, np.int32))
        return loss if count else None

    def get_state(self) -> dict[str, Any]:
        return {**super().get_state(), "owed": self._owed}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._owed = state["owed"]
        self.replay.times_added.assign(0)  # Empty, unless its own file is read next.

    def _store_and_update(self, steps: Steps, memory: Nest, count: tf.Tensor) -> tuple[Nest, Nest]:
        steps, memory = self._add_novelty(steps, memory)
        self.replay.add(time_slice(steps, 1))
        seen = steps.time_step
        self.model.actor.features.observe_arrivals(seen.observation, seen.step_type)
        return self._update_many(count), memory

    def _update(self, _: tf.Tensor) -> tf.Tensor:
        steps = self.replay.sample(self._batch_size, self._sampling)
        return self._train(steps.as_trajectory(), steps.novelty)
