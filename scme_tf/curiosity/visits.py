"""Counting an episode's earlier visits to a latent state."""

from typing import NamedTuple

import tensorflow as tf

from scme_tf.common.tensors import size


class Trail(NamedTuple):
    """The last M states: `[B, M, D]` means, and `[B, M]` ones for those of the running episode."""

    means: tf.Tensor
    is_current: tf.Tensor


def count_visits(
    means: tf.Tensor, scales: tf.Tensor, is_first: tf.Tensor, trail: Trail
) -> tuple[tf.Tensor, Trail]:
    """Σ exp(-|(μ - m) / σ|² / 8) over the means m of the episode's last M states.

    Each term is the Bhattacharyya overlap of N(μ, σ²) and N(m, σ²): 1 for the same state, and 0
    for one that the encoder can tell apart. So no distance has to be tuned to the task.

    Args:
        means: `[B, T, D]` μ of each new state, in order.
        scales: `[B, T, D]` σ.
        is_first: `[B, T]`, true where an episode starts.
        trail: The states before these.

    Returns:
        `[B, T]` counts, and the trail after the last step.
    """
    remembered, steps = trail.means.shape[1], size(is_first, 1)
    episode = 1 + tf.cumsum(tf.cast(is_first, tf.float32), 1)
    all_means = tf.concat([trail.means, means], 1)
    all_episodes = tf.concat([trail.is_current, episode], 1)

    # The square, multiplied out, is one matrix product. Centring keeps its terms small.
    new, old = means - means[:, :1], all_means - means[:, :1]
    precision = tf.math.reciprocal(tf.square(scales))
    distances = tf.reduce_sum(precision * tf.square(new), 2, keepdims=True) + tf.matmul(
        tf.concat([-2 * precision * new, precision], 2),
        tf.concat([old, tf.square(old)], 2),
        transpose_b=True,
    )
    age = remembered + tf.range(steps)[:, None] - tf.range(remembered + steps)
    counts = (age > 0) & (age <= remembered) & (episode[:, :, None] == all_episodes[:, None])
    overlaps = tf.where(counts, tf.exp(-tf.maximum(distances, 0.0) / 8), 0.0)

    is_current = tf.cast(all_episodes[:, steps:] == episode[:, -1:], tf.float32)
    after = map(
        tf.ensure_shape, (all_means[:, steps:], is_current), (x.shape for x in trail), strict=True
    )
    return tf.reduce_sum(overlaps, 2), Trail(*after)
