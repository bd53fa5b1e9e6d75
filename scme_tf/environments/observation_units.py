"""Observations that the networks cannot take as they are, as ones that they can.

Running moments standardise most numbers. But they work in float32, and never see what is
declared to be a fraction, a code or a pixel.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from gymnasium import spaces
from tf_agents.specs import BoundedArraySpec, tensor_spec

from scme_tf.common.errors import require
from scme_tf.common.masks import ACHIEVED_GOAL, DESIRED_GOAL, mask_key
from scme_tf.common.tensors import Nest
from scme_tf.environments.spaces import FLOAT32_MAX, spec_of, stack_observations
from scme_tf.environments.text import TEXT_SPEC, WORDS_SPEC, bag_of_words
from scme_tf.nn.fields import Categories, Image, Numbers, fields_of

LEAST_SPREAD, MOST_SIZE = 1e-12, 1e12  # Beyond these, float32 soon cannot hold the squares.
OFFSET_RATIO = 1e4  # A value of this many times its spread leaves float32 three digits for it.
LEAST_SHARE = 0.01  # Of the declared range, that fractions and pixels must use.


class ObservationUnits(NamedTuple):
    """Turns one array x of an observation into `(x - origin) / unit`. Its fields suit JSON.

    Attributes:
        leaf: The index of the array in the flattened observation.
        dtype: In which x is taken, and the origin subtracted.
        is_image: Whether the result is pixels from 0 to 1, rather than unbounded numbers.
    """

    leaf: int
    dtype: str
    origin: Any
    unit: Any
    is_image: bool = False


class Converter:
    """Applies units to `[B, ...]` observations, as arrays or as tensors, and encodes their text.

    Attributes:
        given_spec: Of what it takes.
        spec: Of what it gives.
    """

    def __init__(self, spec: Nest, units: Sequence[ObservationUnits]) -> None:
        paths = [*tf.__internal__.nest.yield_flat_paths(spec)]
        self.given_spec = self.spec = spec
        self._steps: list[tuple[tuple, Callable[[Any], Any]]] = []
        for path, part in zip(paths, tf.nest.flatten(spec), strict=True):
            if part is TEXT_SPEC:
                self.spec = _changed(self.spec, path, lambda _: WORDS_SPEC)
                self._steps.append((path, bag_of_words))
        for leaf, dtype, origin, unit, is_image in units:
            require(leaf < len(paths), "The task's observation is not the one that was measured.")
            limits: Any = np.iinfo(dtype) if dtype == "int64" else np.finfo(dtype)
            bounds = (0.0, 1.0) if is_image else (-FLOAT32_MAX, FLOAT32_MAX)
            given = partial(_retyped, dtype, limits.min, limits.max)
            self.given_spec = _changed(self.given_spec, paths[leaf], given)
            self.spec = _changed(self.spec, paths[leaf], partial(_retyped, "float32", *bounds))
            real = np.float64 if dtype == "float64" else np.float32
            convert = partial(_convert, np.array(origin, dtype), np.array(unit, real))
            self._steps.append((paths[leaf], convert))

    def __call__(self, batch: Nest) -> Nest:
        for path, convert in self._steps:
            batch = _changed(batch, path, convert)
        return batch


def _retyped(dtype: str, low: float, high: float, spec: BoundedArraySpec) -> BoundedArraySpec:
    return BoundedArraySpec(spec.shape, dtype, low, high)


def _convert(origin: np.ndarray, unit: np.ndarray, values: Any) -> Any:
    if not isinstance(values, np.ndarray):
        return tf.cast(tf.cast(values - origin, unit.dtype) / unit, tf.float32)
    with np.errstate(over="ignore"):
        scaled = (values - origin).astype(unit.dtype) / unit
    return scaled.clip(-FLOAT32_MAX, FLOAT32_MAX).astype(np.float32)


def _changed(nest: Nest, path: tuple, change: Callable[[Any], Any]) -> Nest:
    """A copy, with `change` applied to the array at the path."""
    if not path:
        return change(nest)
    key, *rest = path
    if isinstance(nest, dict):
        key = key if key in nest else str(key)  # As beside a mask from the info.
        return {**nest, key: _changed(nest[key], (*rest,), change)}
    return (*nest[:key], _changed(nest[key], (*rest,), change), *nest[key + 1 :])


def measure_observations(space: spaces.Space, samples: Sequence[Any]) -> list[ObservationUnits]:
    """Units for those arrays of consecutive observations that need them; usually none."""
    declared, exact = spec_of(space), spec_of(space, exact=True)
    batch = stack_observations(exact, samples)
    mask = batch[key] if (key := mask_key(batch)) else None
    arrays = zip(tf.nest.flatten(declared), tf.nest.flatten(batch), strict=True)
    found = (
        _measure(index, spec, values)
        for index, (spec, values) in enumerate(arrays)
        if values is not mask and spec is not TEXT_SPEC and values[0].size
    )
    measured = {units.leaf: units for units in found if units}
    paths = [*tf.__internal__.nest.yield_flat_paths(declared)]
    goals = [paths.index((key,)) for key in (ACHIEVED_GOAL, DESIRED_GOAL) if (key,) in paths]
    if len(goals) == 2 and (shared := next(filter(None, map(measured.get, goals)), None)):
        measured |= {
            leaf: shared._replace(leaf=leaf) for leaf in goals
        }  # One may replace the other.
    return [*measured.values()]


def _measure(index: int, spec: BoundedArraySpec, values: np.ndarray) -> ObservationUnits | None:
    field = fields_of(tensor_spec.from_spec(spec))[0]
    low, high = float(spec.minimum.min()), float(spec.maximum.max())
    least, most = float(values.min()), float(values.max())
    is_far_outside = least < low - (high - low) or most > high + (high - low)
    if isinstance(field, Image):
        is_faint = spec.dtype.kind == "f" and 0 < most - least < LEAST_SHARE * (high - low)
        needs_units = (is_far_outside or is_faint) and most > least
        return (
            ObservationUnits(index, "float32", least, most - least, True) if needs_units else None
        )

    lowest, highest = values.min(0), values.max(0)
    size = np.maximum(abs(lowest.astype(float)), abs(highest.astype(float)))
    # Whole numbers are subtracted as such where they lie close: float64 rounds the largest.
    rough = highest.astype(float) - lowest
    spread = np.where(rough < size / 2, np.subtract(highest, lowest), rough)
    is_fine = spread * OFFSET_RATIO < size
    if (is_fine | (spread == 0)).all() and spread.any():
        has_offset = is_fine
    else:  # Beside numbers that move, a small one that barely does is noise, as in a simulator.
        has_offset = is_fine & (size > np.where(spread > 0, 100, OFFSET_RATIO))
    has_offset &= spec.dtype.kind == "f"

    if isinstance(field, Categories):
        is_odd = (lowest < spec.minimum) | (highest > spec.maximum)
    elif isinstance(field, Numbers):
        is_odd = (size > MOST_SIZE) | ((spread > 0) & (spread < LEAST_SPREAD) & ~is_fine)
    else:
        is_faint = (spread > 0) & (spread < LEAST_SHARE)
        is_busy = np.count_nonzero(values[1:] != values[:-1], 0) > len(values) / 4
        is_odd = is_far_outside | (is_faint & (is_busy | (spread.max() < LEAST_SHARE)))
    if not (is_odd | has_offset).any():
        return None
    unit = np.where(spread > 0, spread, np.maximum(1.0, size / MOST_SIZE))
    needs_digits = has_offset.any() or unit.min() < 1 / FLOAT32_MAX
    dtype = values.dtype.name if needs_digits else "float32"
    return ObservationUnits(index, dtype, np.where(has_offset, lowest, 0).tolist(), unit.tolist())
