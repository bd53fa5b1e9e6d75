"""Gymnasium's spaces as TF-Agents specs."""

import math
import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from tf_agents.specs import BoundedArraySpec

from scme_tf.common.errors import UsageError, require
from scme_tf.common.tensors import Nest
from scme_tf.nn.fields import MIN_SHADES

MAX_ENUMERATED_ACTIONS = 4096


def spec_of(space: spaces.Space) -> Nest:
    """Integer specs stand for categories, so a `Box` of integers other than bytes becomes real."""
    match space:
        case spaces.Dict():
            return with_sortable_keys({key: spec_of(part) for key, part in space.items()})
        case spaces.Tuple():
            return tuple(spec_of(part) for part in space)
        case spaces.Discrete():
            return BoundedArraySpec((), np.int64, space.start, np.add(space.start, space.n) - 1)
        case spaces.MultiDiscrete():
            highest = np.add(space.start, space.nvec) - 1
            looks_like_bytes = space.dtype == np.uint8 and highest.min() >= MIN_SHADES
            kind = np.int32 if looks_like_bytes else space.dtype
            return BoundedArraySpec(space.shape, kind, space.start, highest)
        case spaces.MultiBinary():
            return BoundedArraySpec(space.shape, np.int8, 0, 1)
        case spaces.Box():
            dtype = np.uint8 if space.dtype == np.uint8 else np.float32
            limit = np.finfo(np.float32).max
            low, high = (
                np.clip(bound.astype(float), -limit, limit) for bound in (space.low, space.high)
            )
            return BoundedArraySpec(space.shape, dtype, _compact(low), _compact(high))
    raise UsageError(
        f"Cannot use the space {type(space).__name__}. Supported are Box, Discrete, MultiDiscrete, "
        "MultiBinary, and Dict or Tuple of these; remove or convert others with a wrapper."
    )


def with_sortable_keys(parts: dict) -> dict:
    """TensorFlow sorts a dict's keys, so those of mixed kinds become text."""
    if all(isinstance(key, numbers.Integral) for key in parts):
        return parts
    named = {str(key): part for key, part in parts.items()}
    require(len(named) == len(parts), f"Two of the keys {[*parts]} are spelt alike. Rename one.")
    return named


def _part(observation: Any, key: Any) -> Any:
    try:
        return observation[key]
    except KeyError:
        return {str(own): part for own, part in observation.items()}[key]


def _compact(bound: np.ndarray) -> np.ndarray:
    return bound.flat[0] if bound.min() == bound.max() else bound


def stack_observations(spec: Nest, observations: Sequence[Any], name: str = "observation") -> Nest:
    """Batches one observation from each environment, and refuses any that does not fit."""
    if not isinstance(spec, BoundedArraySpec):
        keys = list(spec) if isinstance(spec, dict) else range(len(spec))
        try:
            columns = [[_part(observation, key) for observation in observations] for key in keys]
        except LookupError, TypeError:
            raise UsageError(f"The {name} lacks some of its parts, {list(keys)}.") from None
        parts = [
            stack_observations(spec[key], column, f"{name}[{key!r}]")
            for key, column in zip(keys, columns, strict=True)
        ]
        return dict(zip(keys, parts, strict=True)) if isinstance(spec, dict) else tuple(parts)
    try:
        batch = np.array(observations, spec.dtype)
    except (ValueError, TypeError) as error:
        raise UsageError(f"The {name} is not an array of shape {spec.shape}: {error}") from None
    if batch.shape[1:] != spec.shape:
        raise UsageError(f"The {name} has shape {batch.shape[1:]}, but should have {spec.shape}.")
    if batch.dtype.kind == "f":
        if not np.isfinite(batch).all():
            raise UsageError(f"The {name} holds NaN or infinity.")
    elif np.asarray(observations[0]).dtype.kind == "f" and (batch != np.array(observations)).any():
        raise UsageError(f"The {name} holds fractions, but its space has whole numbers.")
    elif batch.dtype != np.uint8 and ((batch < spec.minimum) | (batch > spec.maximum)).any():
        raise UsageError(f"The {name} holds a value outside {spec.minimum} to {spec.maximum}.")
    return batch


class ActionMap:
    """From an agent's actions, whose choices count from 0, to the task's own.

    Args:
        space: The task's action space.
        enumerate_choices: Number every combination of several discrete choices, so that an
            agent such as DQN has one choice to make.

    Attributes:
        spec: Of the agent's actions.
        task_spec: Of the task's actions.
    """

    def __init__(self, space: spaces.Space, enumerate_choices: bool = False) -> None:
        require(
            not isinstance(space, spaces.Dict | spaces.Tuple),
            f"Actions must be one Box, Discrete, MultiDiscrete or MultiBinary, not {space}.",
        )
        self.is_one_choice = isinstance(space, spaces.Discrete)
        if isinstance(space, spaces.Box) and space.dtype is not None and space.dtype.kind != "f":
            space = spaces.MultiDiscrete(space.high.astype(int) - space.low + 1, start=space.low)
        task = spec_of(space)
        self.is_discrete = task.dtype.kind != "f"
        self.spec = self.task_spec = task
        self._combinations = None
        if self.is_discrete:
            self._first = np.broadcast_to(task.minimum, task.shape).astype(np.int64)
            self._sizes = task.maximum.astype(np.int64) - self._first + 1
            self.task_spec = task.replace(dtype=np.int64)
            last = _compact(np.asarray(self._sizes - 1))
            self.spec = BoundedArraySpec(task.shape, np.int64, 0 * last, last)
        if self.is_discrete and enumerate_choices and task.shape:
            count = math.prod(self._sizes.ravel().tolist())
            require(
                count <= MAX_ENUMERATED_ACTIONS,
                f"These actions have {count:,} combinations, and DQN takes at most "
                f"{MAX_ENUMERATED_ACTIONS:,}. Use ppo, a2c or a3c.",
            )
            self._combinations = np.reshape([*np.ndindex(*self._sizes.flat)], (count, *task.shape))
            self.spec = BoundedArraySpec((), np.int64, 0, count - 1)

    def __call__(self, actions: Any, clip: Any = np.clip, gather: Any = operator.getitem) -> Any:
        """Maps `[B, ...]` arrays or, given TensorFlow's two functions, tensors."""
        if not self.is_discrete:
            return clip(actions, self.spec.minimum, self.spec.maximum)
        if self._combinations is not None:
            actions = gather(self._combinations, actions)
        return actions + self._first
