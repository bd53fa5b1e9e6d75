"""Counting an episode's earlier visits to a latent state."""

from typing import NamedTuple

import tensorflow as tf

from scme_tf.common.tensors import size


class Trail(NamedTuple):
    """The last M states: `[B, M, ...]` codes, and `[B, M]` ones for those of this episode."""

    means: tf.Tensor
    is_current: tf.Tensor


def recall(
    states: tf.Tensor, is_first: tf.Tensor, trail: Trail
) -> tuple[tf.Tensor, tf.Tensor, Trail]:
    """What each of `[B, T, ...]` new states can be compared with.

    Returns:
        `[B, M + T, ...]`, the trail's states and then the new ones; `[B, T, M + T]`, true for
        those among the M before each new one that are of its episode; and the trail afterwards.
    """
    remembered, steps = trail.means.shape[1], size(is_first, 1)
    episode = 1 + tf.cumsum(tf.cast(is_first, tf.float32), 1)
    known = tf.concat([trail.means, states], 1)
    episodes = tf.concat([trail.is_current, episode], 1)
    age = remembered + tf.range(steps)[:, None] - tf.range(remembered + steps)
    is_earlier = (age > 0) & (age <= remembered) & (episode[:, :, None] == episodes[:, None])
    is_current = tf.cast(episodes[:, steps:] == episode[:, -1:], tf.float32)
    means = tf.ensure_shape(known[:, steps:], trail.means.shape)
    return known, is_earlier, Trail(means, tf.ensure_shape(is_current, trail.is_current.shape))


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
    all_means, is_earlier, trail = recall(means, is_first, trail)

    # The square, multiplied out, is one matrix product. Centring keeps its terms small.
    new, old = means - means[:, :1], all_means - means[:, :1]
    precision = tf.math.reciprocal(tf.square(scales))
    distances = tf.reduce_sum(precision * tf.square(new), 2, keepdims=True) + tf.matmul(
        tf.concat([-2 * precision * new, precision], 2),
        tf.concat([old, tf.square(old)], 2),
        transpose_b=True,
    )
    overlaps = tf.where(is_earlier, tf.exp(-tf.maximum(distances, 0.0) / 8), 0.0)
    return tf.reduce_sum(overlaps, 2), trail
