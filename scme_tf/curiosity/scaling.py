"""The one place where a raw bonus becomes a reward."""

import tensorflow as tf

from scme_tf.common.errors import require_non_negative
from scme_tf.nn.moments import RunningMoments

SHARE_OF_REWARD, LEAST_WEIGHT = 0.5, 0.005
_FOLLOWS_REWARD = -1.0  # Stands for None in the variable.


class BonusScaler(tf.Module):
    """The two factors of a bonus: a weight, and `(raw - running mean) / running deviation`.

    Centring matters as much as scaling: a positive mean pays an agent for never finishing, and
    a negative one for giving up. Raw bonuses fall fast as a model learns, so the moments take in
    the batch being paid and remember little else. Clipping would also lower the mean.

    Args:
        weight: As for `set_weight`.
        horizon: The past weighs as much as this many transitions.
    """

    def __init__(self, weight: float | None, horizon: int = 128) -> None:
        super().__init__()
        self.weight = tf.Variable(0.0, trainable=False)
        self.moments = RunningMoments(horizon=horizon)
        self._reward_unit = 1.0
        self.set_weight(weight)

    def set_weight(self, weight: float | None) -> None:
        """The bonus's standard deviation, in units of the task's reward, or None to follow it."""
        if weight is not None:
            require_non_negative(weight=weight)
        self._fixed_weight = weight
        self.weight.assign(_FOLLOWS_REWARD if weight is None else weight / self._reward_unit)

    def use_reward_unit(self, unit: float) -> None:
        """Keeps a fixed weight in the task's units, while its rewards arrive divided by `unit`."""
        if unit != self._reward_unit:
            self._reward_unit = unit
            self.set_weight(self._fixed_weight)

    def weight_for(self, reward_size: tf.Tensor, most: float) -> tf.Tensor:
        """The weight where the task pays this much a step. A fixed one would drown rare rewards."""
        following = tf.clip_by_value(SHARE_OF_REWARD * reward_size, LEAST_WEIGHT, most)
        return tf.where(self.weight < 0, following, self.weight)

    def update(self, raw: tf.Tensor, valid: tf.Tensor) -> None:
        """Takes in `[N]` raw bonuses."""
        self.moments.update(tf.where(valid, raw, 0.0), valid)

    def __call__(self, raw: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        """`[N]` standard scores; zero where a pair spans two episodes."""
        return tf.where(valid, self.moments.standardise(raw, limit=100.0), 0.0)
