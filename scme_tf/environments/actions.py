"""From an agent's actions to the task's own, and the other way for their masks."""

import math
from typing import Any

import numpy as np
import tensorflow as tf
from gymnasium import spaces
from tf_agents.specs import BoundedArraySpec

from scme_tf.common.errors import UsageError, require
from scme_tf.common.tensors import EXPONENTS
from scme_tf.environments.spaces import FLOAT32_MAX, compact, spec_of

MAX_ENUMERATED_ACTIONS = 4096
MAX_CHOICES = 10_000_000
LEAST_RADIUS, MOST_RADIUS = 1e-3, 1e3  # Half the width of an ordinary range.
MOST_EXPONENT = 40.0


class ActionUnits:
    """Turns an agent's u into `origin + slope u + up exp(2u) - down exp(-2u)`, by element.

    | Range | u | Action |
    |---|---|---|
    | Of ordinary width, and near 0 | the same | u |
    | Any other that is bounded | -1 to 1 | spans the range |
    | Open, with 0 inside | open | sinh 2u |
    | Any other that is open | open | exp 2u away from the bound |

    So on an open side, an action of any size is a few steps of u away.

    Attributes:
        spec: Of u.
        task_spec: Of the actions. It is float32, unless that is too coarse for them.
        is_identity: Whether all the ranges are ordinary.
    """

    def __init__(self, space: spaces.Box) -> None:
        self._is_whole = space.dtype.kind != "f"
        limits: Any = (np.iinfo if self._is_whole else np.finfo)(space.dtype)
        # Many a task writes its type's largest number for infinity.
        most = min(float(limits.max), 2.0**62 if self._is_whole else 1e30)
        low, high = space.low.astype(float), space.high.astype(float)
        if self._is_whole and space.dtype.itemsize < 4:  # But these are a device's real range.
            most = 2.0**32
        has_low, has_high = low > -most, high < most
        is_bounded = has_low & has_high
        ends = np.where(has_low, low, 0.0), np.where(has_high, high, 0.0)
        centre, radius = (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2
        is_near = abs(centre) <= 100 * radius
        is_ordinary = is_bounded & is_near & (radius >= LEAST_RADIUS) & (radius <= MOST_RADIUS)
        is_around_zero = ~is_bounded & (low < 0) & (high > 0)
        origin = np.select([is_ordinary | is_around_zero, is_bounded], [0.0, centre], 2 * centre)
        slope = np.select([is_ordinary, is_bounded], [1.0, radius])
        step = np.maximum(1.0, 0 if self._is_whole else 100 * float(limits.eps) * abs(origin))
        up, down = (np.select([is_around_zero, ~has], [0.5, step]) for has in (has_high, has_low))
        self.is_identity = bool(is_ordinary.all()) and not self._is_whole

        is_coarse = (abs(origin) > 100 * np.where(is_bounded, radius, 1.0)).any()
        needs_digits = self._is_whole or (is_coarse and space.dtype == np.float64)
        self._real = np.float64 if needs_digits else np.float32
        self._terms = [np.asarray(term, self._real) for term in (origin, slope, up, down)]
        self._bounds = [np.clip(bound, -most, most).astype(self._real) for bound in (low, high)]
        reach = np.where(is_bounded, 1.0, FLOAT32_MAX)
        own = np.where(is_ordinary, low, -reach), np.where(is_ordinary, high, reach)
        self.spec = BoundedArraySpec(space.shape, np.float32, *map(compact, own), name=EXPONENTS)
        kind = np.int64 if self._is_whole else self._real
        self.task_spec = BoundedArraySpec(space.shape, kind, *map(compact, self._bounds))

    def __call__(self, actions: Any) -> Any:
        """Maps `[B, ...]` arrays or tensors."""
        clip, cast, exp, rint = (
            (tf.clip_by_value, tf.cast, tf.exp, tf.round)
            if tf.is_tensor(actions)
            else (np.clip, np.asarray, np.exp, np.rint)
        )
        origin, slope, up, down = self._terms
        u = cast(clip(actions, self.spec.minimum, self.spec.maximum), self._real)
        growth = exp(clip(2 * u, -MOST_EXPONENT, MOST_EXPONENT))
        actions = clip(origin + slope * u + up * growth - down / growth, *self._bounds)
        return cast(rint(actions), np.int64) if self._is_whole else actions


class ActionMap:
    """From an agent's actions, whose choices count from 0, to the task's own.

    Args:
        space: The task's action space.
        enumerate_choices: Number every combination of several discrete choices, so that an
            agent such as DQN has one choice to make.
        rescale: Whether a `Box` goes through `ActionUnits`. One of whole numbers does if they are
            too many to choose among.

    Attributes:
        spec: Of the agent's actions.
        task_spec: Of the task's actions.
        sizes: The number of values of each of the task's choices, if it has any.
    """

    def __init__(
        self, space: spaces.Space, enumerate_choices: bool = False, rescale: bool = False
    ) -> None:
        require(
            not isinstance(space, spaces.Dict | spaces.Tuple | spaces.Text),
            f"Actions must be one Box, Discrete, MultiDiscrete or MultiBinary, not {space}.",
        )
        self.is_one_choice = isinstance(space, spaces.Discrete)
        self._space, self._units, self._combinations = space, None, None
        if isinstance(space, spaces.Box):
            counts, is_real = space.high.astype(float) - space.low + 1, space.dtype.kind == "f"
            if rescale and (is_real or counts.max() > MAX_ENUMERATED_ACTIONS):
                units = ActionUnits(space)
                self._units = None if units.is_identity else units
            elif not is_real:
                require(
                    counts.max() <= MAX_CHOICES, f"{space} has too many values to choose among."
                )
                low = space.low.astype(np.int64)
                space = spaces.MultiDiscrete(space.high.astype(np.int64) - low + 1, start=low)
        task = spec_of(space)
        self.is_discrete = task.dtype.kind != "f" and not self._units
        self.spec = self._units.spec if self._units else task
        self.task_spec = self._units.task_spec if self._units else task
        if self.is_discrete:
            self._first = np.broadcast_to(task.minimum, task.shape).astype(np.int64)
            self.sizes = np.asarray(task.maximum.astype(np.int64) - self._first + 1)
            self.task_spec = task.replace(dtype=np.int64)
            last = compact(self.sizes - 1)
            self.spec = BoundedArraySpec(task.shape, np.int64, 0 * last, last)
        if self.is_discrete and enumerate_choices and task.shape:
            count = math.prod(self.sizes.ravel().tolist())
            require(
                count <= MAX_ENUMERATED_ACTIONS,
                f"These actions have {count:,} combinations, and DQN takes at most "
                f"{MAX_ENUMERATED_ACTIONS:,}. Use ppo, a2c or a3c.",
            )
            self._combinations = np.reshape([*np.ndindex(*self.sizes.flat)], (count, *task.shape))
            self.spec = BoundedArraySpec((), np.int64, 0, count - 1)

    @property
    def mask_starts(self) -> np.ndarray:
        """Where each choice begins in the task's mask, which has their masks end to end."""
        return np.cumsum(self.sizes) - self.sizes.ravel()

    def __call__(self, actions: Any) -> Any:
        """Maps `[B, ...]` arrays or tensors."""
        if self._units:
            return self._units(actions)
        is_array = isinstance(actions, np.ndarray)
        if not self.is_discrete:
            clip = np.clip if is_array else tf.clip_by_value
            return clip(actions, self.spec.minimum, self.spec.maximum)
        if self._combinations is not None:
            table = self._combinations
            actions = table[actions] if is_array else tf.gather(table, actions)
        return actions + self._first

    def for_task(self, actions: np.ndarray) -> Any:
        """`[B, ...]` actions, checked, as the task takes them: a list of `int`, or its own type."""
        space: Any = self._space
        if self.is_discrete:
            if (is_wrong := (actions < 0) | (actions > self.spec.maximum)).any():
                wrong, last = actions[is_wrong][0], self.spec.maximum
                raise UsageError(f"The action {wrong} is outside 0 to {last}.")
            return (
                self(actions).tolist() if self.is_one_choice else self(actions).astype(space.dtype)
            )
        with np.errstate(over="ignore"):
            mapped = self(actions).astype(space.dtype)
        if not np.isfinite(mapped).all():
            raise UsageError(f"An action is NaN, or does not fit {space.dtype}: {actions}.")
        # A bound may have moved as it was rounded to float32.
        return mapped if space.dtype == np.float32 else np.clip(mapped, space.low, space.high)

    def agent_mask(self, masks: Any) -> Any:
        """The task's `[B, M]` masks or, where choices are enumerated, those of the combinations."""
        if self._combinations is None:
            return masks
        places = self._combinations.reshape(len(self._combinations), -1) + self.mask_starts
        if isinstance(masks, np.ndarray):
            return masks[:, places].min(2)
        return tf.cast(
            tf.reduce_min(tf.gather(tf.cast(masks, tf.float32), places, axis=1), 2), masks.dtype
        )
