"""Gymnasium's spaces as TF-Agents specs."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from tf_agents.specs import BoundedArraySpec

from scme_tf.common.errors import UsageError, require
from scme_tf.common.tensors import Nest
from scme_tf.environments.text import TEXT_SPEC
from scme_tf.nn.fields import MIN_SHADES

FLOAT32_MAX = float(np.finfo(np.float32).max)


def spec_of(space: spaces.Space, exact: bool = False) -> Nest:
    """Integer specs stand for categories, so a `Box` of integers other than bytes becomes real.

    With `exact`, such a `Box`, or one of float64, is unbounded and keeps all its digits instead.
    """
    match space:
        case spaces.Dict():
            return with_sortable_keys({key: spec_of(part, exact) for key, part in space.items()})
        case spaces.Tuple():
            return tuple(spec_of(part, exact) for part in space)
        case spaces.Discrete():
            return BoundedArraySpec((), np.int64, space.start, np.add(space.start, space.n) - 1)
        case spaces.MultiDiscrete():
            highest = np.add(space.start, space.nvec) - 1
            looks_like_bytes = space.dtype == np.uint8 and highest.min() >= MIN_SHADES
            kind = np.int32 if looks_like_bytes else space.dtype
            return BoundedArraySpec(space.shape, kind, space.start, highest)
        case spaces.Text():
            return TEXT_SPEC
        case spaces.MultiBinary():
            return BoundedArraySpec(space.shape, np.int8, 0, 1)
        case spaces.Box() if exact and not np.can_cast(space.dtype, np.float32):
            is_whole = np.can_cast(space.dtype, np.int64) or space.high.max() < 2**63
            if space.dtype.kind != "f" and is_whole:
                return BoundedArraySpec(space.shape, np.int64, -(2**63), 2**63 - 1)
            return BoundedArraySpec(space.shape, np.float64, -np.inf, np.inf)
        case spaces.Box():
            dtype = np.uint8 if space.dtype == np.uint8 else np.float32
            low, high = (
                np.clip(bound.astype(float), -FLOAT32_MAX, FLOAT32_MAX)
                for bound in (space.low, space.high)
            )
            return BoundedArraySpec(space.shape, dtype, compact(low), compact(high))
    raise UsageError(
        f"Cannot use the space {type(space).__name__}. Supported are Box, Discrete, MultiDiscrete, "
        "MultiBinary, Text, and Dict or Tuple of these; remove or convert others with a wrapper."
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


def compact(bound: np.ndarray) -> np.ndarray:
    """One value, if all are the same."""
    return bound.flat[0] if bound.min() == bound.max() else bound


def stack_observations(spec: Nest, observations: Sequence[Any], name: str = "observation") -> Nest:
    """Batches one observation from each environment, and refuses any that does not fit."""
    if spec is TEXT_SPEC:
        for text in observations:
            require(isinstance(text, str), f"The {name} must be text, not {text!r}.")
        return np.array(observations, object)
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
        given = np.array(observations)
        batch = given if given.dtype == spec.dtype else _cast(given, spec.dtype, name)
    except UsageError:
        raise
    except (ValueError, TypeError, OverflowError) as error:
        raise UsageError(f"The {name} is not an array of shape {spec.shape}: {error}") from None
    if batch.shape[1:] != spec.shape:
        raise UsageError(f"The {name} has shape {batch.shape[1:]}, but should have {spec.shape}.")
    if batch.dtype.kind == "f":
        require_finite(batch, given, f"The {name} holds")
    elif batch.dtype != np.uint8 and ((batch < spec.minimum) | (batch > spec.maximum)).any():
        raise UsageError(f"The {name} holds a value outside {spec.minimum} to {spec.maximum}.")
    return batch


def _cast(given: np.ndarray, dtype: np.dtype, name: str) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        batch = given.astype(dtype)
    if dtype.kind != "f" and (is_changed := batch != given).any():
        value = given[is_changed][0]
        require(
            not (np.isfinite(float(value)) and value % 1),
            f"The {name} holds fractions, but its space has whole numbers.",
        )
        raise UsageError(f"The {name} holds {value}, which does not fit {dtype}.")
    return batch


def require_finite(values: np.ndarray, given: np.ndarray, subject: str) -> None:
    """Refuses floats that were `given` as NaN or infinity, or that their type made infinite."""
    if not np.isfinite(values).all():
        value = float(given[~np.isfinite(values)][0])
        require(np.isfinite(value), f"{subject} NaN or infinity.")
        raise UsageError(f"{subject} {value:g}, which does not fit {values.dtype}.")
