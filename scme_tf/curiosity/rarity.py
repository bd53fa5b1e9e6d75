"""How unusual a state is, feature by feature, among those seen lately."""

import tensorflow as tf

from scme_tf.common.moments import RunningMoments

_FLOOR = 1e-4  # Nothing counts as rarer than once in 10,000 steps.


class Rarity(tf.Module):
    """Σⱼ dⱼ² / E[dⱼ²] + c Σⱼₖ (dⱼ aₖ)² / E[(dⱼ aₖ)²], where d is a state less the mean state.

    A feature that is on with probability p adds about 1 / p. The second sum does the same for
    a feature together with an action. It keeps an agent trying an action that seldom has any
    effect, such as opening a door, wherever it has not tried it lately.

    Args:
        features: Width of a state.
        actions: Width of an action's vector.
        action_share: c.
        horizon: The expectations cover about this many recent transitions.
    """

    def __init__(self, features: int, actions: int, action_share: float, horizon: int) -> None:
        super().__init__()
        self._action_share, self._horizon = action_share, float(horizon)
        self._states = RunningMoments([features], horizon)
        self._pairs = tf.Variable(tf.zeros([features, actions]), trainable=False)
        self._count = tf.Variable(0.0, trainable=False)

    def update(self, states: tf.Tensor, actions: tf.Tensor, valid: tf.Tensor) -> None:
        """Takes in `[N, D]` states and the `[N, A]` actions that led to them."""
        self._states.update(states, valid)
        weights = tf.cast(valid, tf.float32)
        added = tf.reduce_sum(weights)
        squares = tf.square(states - self._states.mean)
        total = tf.matmul(squares, weights[:, None] * tf.square(actions), transpose_a=True)
        change = tf.math.divide_no_nan(total - added * self._pairs, self._count + added)
        self._pairs.assign_add(change)
        self._count.assign(tf.minimum(self._count + added, self._horizon))

    def standardise(self, states: tf.Tensor) -> tf.Tensor:
        """`[N, D]` deviations from the mean."""
        return (states - self._states.mean) * tf.math.rsqrt(self._states.variance + _FLOOR)

    def __call__(self, states: tf.Tensor, actions: tf.Tensor) -> tf.Tensor:
        """`[N]`."""
        alone = tf.reduce_sum(tf.square(self.standardise(states)), 1)
        by_action = tf.matmul(tf.square(states - self._states.mean), 1 / (self._pairs + _FLOOR))
        return alone + self._action_share * tf.reduce_sum(by_action * tf.square(actions), 1)
