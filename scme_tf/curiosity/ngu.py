"""The intrinsic reward of Never Give Up (Badia et al. 2020)."""

from collections.abc import Sequence
from typing import Any

import gin
import tensorflow as tf

from scme_tf.common.errors import require_between, require_counts, require_non_negative
from scme_tf.common.tensors import Nest, merge_time, size, split_time
from scme_tf.curiosity.inverse_model import InverseModel
from scme_tf.curiosity.neighbours import nearest
from scme_tf.curiosity.rnd import RND
from scme_tf.curiosity.transitions import Transitions
from scme_tf.curiosity.visits import Trail, recall
from scme_tf.nn.moments import RunningMoments
from scme_tf.nn.networks import Layer, fresh_copy

PSEUDO_COUNT, MOST_SIMILARITY = 1e-3, 8.0  # The paper's c and sₘ.
DISTANCE_DECAY = 0.999  # For each step of an environment. The embedding's scale drifts.
ERROR_HORIZON = 10_000  # Transitions. RND's first errors would dwarf all later ones.


def decayed_sums(values: tf.Tensor, before: tf.Tensor, decay: float) -> tf.Tensor:
    """`[B, T, D]` yₜ = decay · yₜ₋₁ + valuesₜ, starting from `[B, D]` `before`."""
    times = tf.range(size(values, 1) + 1, dtype=tf.float32)
    age = times[1:, None] - times
    weights = tf.where(age >= 0, decay ** tf.abs(age), 0.0)
    return tf.einsum("ts,bsd->btd", weights, tf.concat([before[:, None], values], 1))


@gin.configurable
class NGU(InverseModel):
    """Pays the episodic novelty of s', times RND's novelty as a factor from 1 to L (Eq. 1).

    The episodic novelty is 1 / (√Σ K + c), over the nearest of the episode's earlier states in an
    inverse model's features. K = ε / (max(d² / mean d² - ξ, 0) + ε), as in Algorithm 1.

    Args:
        observation_spec: As for `Curiosity`, like `action_spec` and `**common`.
        feature_size: Dimensions of the embedding.
        hidden: Widths of the encoder.
        head_hidden: Widths of the inverse model.
        neighbours: k.
        kernel_epsilon: ε.
        cluster_distance: ξ, within which two states are the same.
        most_factor: L.
        memory_steps: How far back in the episode to look.
        encoder: A Keras network in place of the encoder's hidden layers. RND gets copies.

    Attributes:
        lifelong: The RND whose error gives the factor. Bind its sizes on `RND`.
    """

    episodic = True
    pays_first = True  # The errors that it is compared with are from before an update too.

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: Nest,
        *,
        feature_size: int = 32,
        hidden: Sequence[int] = (128,),
        head_hidden: Sequence[int] = (128,),
        neighbours: int = 10,
        kernel_epsilon: float = 1e-3,
        cluster_distance: float = 0.008,
        most_factor: float = 5.0,
        memory_steps: int = 1024,
        encoder: Layer | None = None,
        **common: Any,
    ) -> None:
        super().__init__(
            observation_spec, action_spec, feature_size, hidden, head_hidden, encoder, **common
        )
        require_counts(neighbours=neighbours)
        require_counts(neighbours, memory_steps=memory_steps)
        require_between(1e-12, 1e12, kernel_epsilon=kernel_epsilon)
        require_between(1, 1e12, most_factor=most_factor)
        require_non_negative(cluster_distance=cluster_distance)
        own: dict[str, Any] = {} if encoder is None else {"encoder": fresh_copy(encoder)}
        self.lifelong = RND(observation_spec, action_spec, **own, **common)
        self.errors = RunningMoments(horizon=ERROR_HORIZON)
        self._feature_size, self._memory_steps = feature_size, memory_steps
        self._neighbours, self._most_factor = neighbours, most_factor
        self._epsilon, self._cluster_distance = kernel_epsilon, cluster_distance

    def observe(self, transitions: Transitions) -> None:
        super().observe(transitions)
        self.lifelong.observe(transitions)
        self.errors.update(self.lifelong.raw_bonus(transitions), transitions.is_valid)

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        return super().losses(transitions) | self.lifelong.losses(transitions)

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        score = self.errors.standardise(self.lifelong.raw_bonus(transitions), self._most_factor - 1)
        return merge_time(transitions.novelty) * (1 + tf.maximum(score, 0.0))

    def initial_memory(self, batch_size: int | tf.Tensor) -> tuple[Trail, tf.Tensor]:
        """The trail, and the `[B, 2]` sum and number of past distances, which outlive episodes."""
        steps = [batch_size, self._memory_steps]
        trail = Trail(tf.zeros([*steps, self._feature_size]), tf.zeros(steps))
        return trail, tf.zeros([batch_size, 2])

    def novelty(self, observation: Nest, is_first: tf.Tensor, memory: Nest) -> tuple[Nest, Nest]:
        trail, totals = memory
        features = split_time(self.embed(merge_time(observation)), is_first)
        known, is_earlier, trail = recall(features, is_first, trail)
        distances, found = nearest(features, known, is_earlier, self._neighbours)
        found = tf.cast(found, tf.float32)
        added = tf.reduce_sum(tf.stack([distances, found], 2), 3)
        totals = decayed_sums(added, totals, DISTANCE_DECAY)
        relative = tf.math.divide_no_nan(distances * totals[..., 1:], totals[..., :1])
        kernel = self._epsilon / (tf.maximum(relative - self._cluster_distance, 0) + self._epsilon)
        similarity = tf.sqrt(tf.reduce_sum(found * kernel, 2)) + PSEUDO_COUNT
        return tf.where(similarity > MOST_SIMILARITY, 0.0, 1 / similarity), (trail, totals[:, -1])
