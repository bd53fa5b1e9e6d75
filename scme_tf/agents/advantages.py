"""Value targets and advantages, for every on-policy agent."""

import tensorflow as tf
from tf_agents.trajectories import StepType, Trajectory

from scme_tf.common.errors import require_between
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import merge_time
from scme_tf.nn.moments import RunningMoments


def generalised_advantages(
    experience: Trajectory, values: tf.Tensor, discount: float, trace_decay: float
) -> tf.Tensor:
    """GAE (Schulman et al. 2016); with `trace_decay` 1, the n-step advantages of A3C.

    A time-out bootstraps from its last observation and a true ending, whose discount is 0, does
    not. Neither takes anything from the next episode.

    Args:
        experience: `[B, T + 1]`.
        values: `[B, T + 1]` value of each observation.

    Returns:
        `[B, T]`, zero where a pair spans two episodes.
    """
    discounts = discount * experience.discount[:, :-1]
    errors = experience.reward[:, :-1] + discounts * values[:, 1:] - values[:, :-1]
    errors = tf.where(within_episode(experience.step_type), errors, 0.0)
    goes_on = tf.equal(experience.step_type[:, 1:], StepType.MID)
    decays = tf.where(goes_on, trace_decay * discounts, 0.0)
    advantages = tf.scan(
        lambda later, step: step[0] + step[1] * later,
        (tf.transpose(errors), tf.transpose(decays)),
        tf.zeros_like(errors[:, 0]),
        reverse=True,
    )
    return tf.transpose(advantages)


class ValueTargets(tf.Module):
    """Lets a critic work in standard deviations of the return, whatever the size of the rewards."""

    def __init__(self, discount: float, trace_decay: float) -> None:
        super().__init__()
        require_between(0, 1, discount=discount, trace_decay=trace_decay)
        self._discount, self._trace_decay = discount, trace_decay
        self._returns = RunningMoments(horizon=100_000)

    def __call__(
        self, experience: Trajectory, outputs: tf.Tensor, update: bool = True
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """From the critic's `[B, T + 1]` outputs, its `[B, T]` targets and the advantages."""
        values = self._returns.mean + self._returns.deviation * tf.stop_gradient(outputs)
        advantages = generalised_advantages(experience, values, self._discount, self._trace_decay)
        returns, valid = values[:, :-1] + advantages, within_episode(experience.step_type)
        if update:
            self._returns.update(merge_time(returns), merge_time(valid))
        targets = self._returns.standardise(returns, limit=100.0)
        return targets, tf.clip_by_value(advantages / self._returns.deviation, -100.0, 100.0)
