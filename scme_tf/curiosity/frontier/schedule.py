"""How much the bonus weighs, given what the task pays."""

import tensorflow as tf

from scme_tf.common.tensors import merge_time
from scme_tf.curiosity.scaling import SHARE_OF_REWARD
from scme_tf.curiosity.transitions import Transitions
from scme_tf.nn.moments import RunningMoments

LONGEST_EPISODE = 10_000  # A task that never ends is judged over this many steps.


class Schedule(tf.Module):
    """A weight that can be heard above the task's costs, and fades as its reward is found.

    Args:
        least: The weight where a step costs nothing, before any fading.
        most: The limit where it costs much.
        fade: The weight is divided by 1 + this times the share of episodes that are rewarded.
    """

    def __init__(self, least: float, most: float, fade: float) -> None:
        super().__init__()
        self._rates = RunningMoments([3], horizon=20_000)  # Of costs, positive rewards and endings.
        self._least, self._most, self._fade = least, max(least, most), fade

    def update(self, transitions: Transitions, reward: tf.Tensor) -> None:
        """Takes in the `[B, T]` rewards of transitions whose endings are known."""
        events = [tf.cast(x, tf.float32) for x in (reward > 0, transitions.ended)]
        rates = tf.stack([tf.nn.relu(-reward), *events], 2)
        self._rates.update(merge_time(rates), transitions.is_valid)

    def __call__(self) -> tf.Tensor:
        cost, rewards, endings = tf.unstack(self._rates.mean)
        found = tf.minimum(rewards / tf.maximum(endings, 1 / LONGEST_EPISODE), 1.0)
        heard = tf.clip_by_value(SHARE_OF_REWARD * cost, self._least, self._most)
        return heard / (1 + self._fade * found)


class HindsightSchedule(tf.Module):
    """Half the deviation of the rewards, and at least `least`.

    Relabelled rewards are found from the start, so they cannot say when to fade. Their deviation
    is the same whether a goal pays 1 or ends a cost of 1.
    """

    def __init__(self, least: float) -> None:
        super().__init__()
        self._rewards = RunningMoments(horizon=20_000)
        self._least = least

    def update(self, transitions: Transitions, reward: tf.Tensor) -> None:
        self._rewards.update(merge_time(reward), transitions.is_valid)

    def __call__(self) -> tf.Tensor:
        return tf.maximum(SHARE_OF_REWARD * self._rewards.deviation, self._least)
