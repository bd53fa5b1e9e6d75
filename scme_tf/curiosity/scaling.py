"""The one place where a raw bonus becomes a reward."""

import tensorflow as tf

from scme_tf.common.moments import RunningMoments


class BonusScaler(tf.Module):
    """`weight * (raw - running mean) / running deviation`, clipped at five deviations.

    Centring matters as much as scaling: a bonus with a positive mean pays an agent for not
    finishing. Raw bonuses shrink as the model learns, so old ones are forgotten.

    Args:
        weight: Standard deviation of the scaled bonus, in units of the task's reward.
        horizon: Roughly how many of the latest transitions the moments describe.
    """

    def __init__(self, weight: float, horizon: int = 5_000) -> None:
        super().__init__()
        self.weight = weight
        self.moments = RunningMoments(horizon=horizon)

    def update(self, raw: tf.Tensor, valid: tf.Tensor) -> None:
        """Takes in `[N]` raw bonuses."""
        self.moments.update(tf.where(valid, raw, 0.0), valid)

    def __call__(self, raw: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        """`[N]` scaled bonuses; zero where a pair spans two episodes."""
        return tf.where(valid, self.weight * self.moments.standardise(raw), 0.0)
