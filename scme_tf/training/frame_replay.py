"""A replay buffer that stores each frame of a stacked observation once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tf_agents.trajectories import StepType

from scme_tf.common.steps import Steps
from scme_tf.training.replay import Replay


def is_stacked(observations: Any, step_types: np.ndarray, axis: int) -> bool:
    """Whether `[B, T, ...]` stacks each drop one frame and add one, and start as equal frames."""
    if not isinstance(observations, np.ndarray) or not 0 <= axis < observations.ndim - 2:
        return False
    frames, is_first = np.moveaxis(observations, axis + 2, 2), step_types == StepType.FIRST
    goes_on, starts = ~is_first[:, 1:], frames[is_first]
    moved_on = np.array_equal(frames[:, 1:, :-1][goes_on], frames[:, :-1, 1:][goes_on])
    return moved_on and bool((starts == starts[:, :1]).all())


def _with_observation(steps: Steps, observation: Any) -> Steps:
    return steps._replace(time_step=steps.time_step._replace(observation=observation))


def newest_frame_spec(spec: Steps, axis: int) -> Steps:
    stack = spec.time_step.observation
    shape: Sequence[int] = [side for index, side in enumerate(stack.shape) if index != axis]
    return _with_observation(spec, tf.TensorSpec(shape, stack.dtype))


class FrameReplay(Replay):
    """Keeps each stack's newest frame, and finds the others in the rows before.

    Args:
        spec: As for `Replay`, like the other arguments. Its observation is one stack.
        axis: That of the frames, in one observation.
    """

    def __init__(self, spec: Steps, axis: int, **sizes: Any) -> None:
        self._axis, self._depth = axis, spec.time_step.observation.shape[axis]
        super().__init__(newest_frame_spec(spec, axis), history=self._depth - 1, **sizes)

    def add(self, steps: Steps) -> None:
        newest = tf.gather(steps.time_step.observation, self._depth - 1, axis=self._axis + 2)
        super().add(_with_observation(steps, newest))

    def _read(self, rows: tf.Tensor) -> Steps:
        """An episode's first frame stands in for those before it."""
        stored, sources = self._pack(self._columns).time_step, [rows]
        for _ in range(self._depth - 1):
            before = (sources[0] - self._environments) % (self._length * self._environments)
            sources.insert(0, tf.where(self._is_first(sources[0]), sources[0], before))
        frames = tf.gather(stored.observation, tf.stack(sources, 2))
        order = [*range(frames.shape.rank)]
        order.insert(self._axis + 2, order.pop(2))
        return _with_observation(super()._read(rows), tf.transpose(frames, order))
