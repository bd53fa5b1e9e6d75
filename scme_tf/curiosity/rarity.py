"""How unusual a state is, feature by feature, among those seen lately."""

import tensorflow as tf

from scme_tf.nn.moments import RunningMoments

_FLOOR = 1e-4  # Nothing counts as rarer than once in 10,000 steps.


class Rarity(tf.Module):
    """Σⱼ dⱼ² / E[dⱼ²], where d is a state less the mean state.

    A feature that is on with probability p adds about 1 / p. One pixel says too little to be
    called rare, so all pixels together add 1, whatever they show.

    Args:
        features: Width of a state.
        pixels: How many of its first features are pixels.
        horizon: The expectations cover about this many recent transitions.
    """

    def __init__(self, features: int, pixels: int, horizon: int) -> None:
        super().__init__()
        self._pixels = pixels
        self._states = RunningMoments([features], horizon)

    def update(self, states: tf.Tensor, valid: tf.Tensor) -> None:
        """Takes in `[N, D]` states."""
        self._states.update(states, valid)

    def standardise(self, states: tf.Tensor) -> tf.Tensor:
        """`[N, D]` deviations from the mean."""
        return (states - self._states.mean) * tf.math.rsqrt(self._states.variance + _FLOOR)

    def __call__(self, states: tf.Tensor) -> tf.Tensor:
        """`[N]`."""
        others = self.standardise(states)[:, self._pixels :]
        return float(self._pixels > 0) + tf.reduce_sum(tf.square(others), 1)
