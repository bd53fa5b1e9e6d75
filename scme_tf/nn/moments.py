"""Running mean and standard deviation."""

from collections.abc import Sequence

import tensorflow as tf


class RunningMoments(tf.Module):
    """Moments of everything seen so far, accumulated from call to call.

    Args:
        shape: Shape of one sample; each element has its own moments.
        horizon: The past never weighs more than this many samples.
    """

    def __init__(self, shape: Sequence[int] = (), horizon: float = 1e7) -> None:
        super().__init__()
        self._horizon = float(horizon)
        self._count = tf.Variable(0.0, trainable=False)
        self.mean = tf.Variable(tf.zeros(shape), trainable=False)
        self.variance = tf.Variable(tf.ones(shape), trainable=False)

    def update(self, samples: tf.Tensor, valid: tf.Tensor | None = None) -> None:
        """Merges `[N, *shape]` samples, or those that `[N]` `valid` marks (Chan et al. 1979)."""
        weights = tf.ones(tf.shape(samples)[:1]) if valid is None else tf.cast(valid, tf.float32)
        added = tf.reduce_sum(weights)
        weights = tf.reshape(
            tf.math.divide_no_nan(weights, added), [-1] + [1] * self.mean.shape.rank
        )
        mean = tf.reduce_sum(weights * samples, 0)
        variance = tf.reduce_sum(weights * tf.square(samples - mean), 0)
        share = tf.math.divide_no_nan(added, self._count + added)
        shift = mean - self.mean
        self.variance.assign((1 - share) * (self.variance + share * shift**2) + share * variance)
        self.mean.assign_add(share * shift)
        self._count.assign(tf.minimum(self._count + added, self._horizon))

    @property
    def deviation(self) -> tf.Tensor:
        """Standard deviation. Its floor is relative, so the unit of the samples does not matter."""
        return tf.sqrt(self.variance) + 1e-5 * tf.abs(self.mean) + 1e-30

    def standardise(self, values: tf.Tensor, limit: float = 5.0) -> tf.Tensor:
        """Deviations from the mean, clipped to `[-limit, limit]`."""
        return tf.clip_by_value((values - self.mean) / self.deviation, -limit, limit)
