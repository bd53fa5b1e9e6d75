"""The one place where a raw bonus becomes a reward."""

import tensorflow as tf

from scme_tf.common.moments import RunningMoments


class BonusScaler(tf.Module):
    """`weight * (raw - running mean) / running deviation`.

    Centring matters as much as scaling: a positive mean pays an agent for never finishing, and
    a negative one for giving up. Raw bonuses fall fast as a model learns, so the moments take in
    the batch being paid and remember little else. Clipping would also lower the mean.

    Args:
        weight: Standard deviation of the scaled bonus, in units of the task's reward.
        horizon: The past weighs as much as this many transitions.
    """

    def __init__(self, weight: float, horizon: int = 128) -> None:
        super().__init__()
        self.weight = tf.Variable(float(weight), trainable=False)
        self.moments = RunningMoments(horizon=horizon)

    def update(self, raw: tf.Tensor, valid: tf.Tensor) -> None:
        """Takes in `[N]` raw bonuses."""
        self.moments.update(tf.where(valid, raw, 0.0), valid)

    def __call__(self, raw: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        """`[N]` scaled bonuses; zero where a pair spans two episodes."""
        return tf.where(valid, self.weight * self.moments.standardise(raw, limit=100.0), 0.0)
