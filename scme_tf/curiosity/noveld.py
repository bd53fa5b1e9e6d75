"""NovelD (Zhang et al. 2021)."""

from typing import Any

import gin
import tensorflow as tf

from scme_tf.common.errors import require_between
from scme_tf.common.tensors import Nest, merge_time
from scme_tf.curiosity.counts import EpisodicCounts
from scme_tf.curiosity.rnd import RND
from scme_tf.curiosity.transitions import Transitions
from scme_tf.curiosity.visits import Trail


@gin.configurable
class NovelD(RND):
    """Pays max(n(s') - α n(s), 0) on the episode's first visit to s', where n = |f̂ - f| is RND's.

    Args:
        observation_spec: As for `RND`, like `action_spec` and `**common`.
        alpha: α, the share of the novelty of s that s' has to exceed.
        memory_steps: As for `EpisodicCounts`, like `cell_size`.
    """

    episodic = True
    bonus_term = None
    pays_first = True  # Learning would take most from the newest states.

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: Nest,
        *,
        alpha: float = 0.5,
        memory_steps: int = 4096,
        cell_size: float = 0.0,
        **common: Any,
    ) -> None:
        super().__init__(observation_spec, action_spec, **common)
        require_between(0, 1, alpha=alpha)
        self._alpha = alpha
        self._counts = EpisodicCounts(self.observations, memory_steps, cell_size)

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        before, after = transitions.encode(lambda observation: tf.sqrt(self.error(observation)))
        return tf.maximum(after - self._alpha * before, 0.0) * merge_time(transitions.novelty)

    def initial_memory(self, batch_size: int | tf.Tensor) -> Trail:
        return self._counts.initial_memory(batch_size)

    def novelty(self, observation: Nest, is_first: tf.Tensor, memory: Nest) -> tuple[Nest, Nest]:
        visits, memory = self._counts(observation, is_first, memory)
        return tf.cast(visits == 1, tf.float32), memory
