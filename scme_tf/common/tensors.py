"""Helpers for batches and sequences of tensors."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tf_agents.specs import ArraySpec, tensor_spec

from scme_tf.common.errors import require

EXPONENTS = "exponents"  # The name of an action spec whose open elements are logarithms.
WORDS = "words"  # The name of the spec of an encoded text.

Nest = Any  # A tensor, array or spec, or dicts and tuples of them.


def as_specs(**named: Nest) -> Nest:
    """A tuple of tensor specs, from array or tensor specs named as an environment's methods are."""
    for name, nest in named.items():
        for spec in tf.nest.flatten(nest):
            is_spec = isinstance(spec, tf.TensorSpec | ArraySpec)
            require(is_spec, f"Expected env.{name}(), not {spec!r}.")
    return tensor_spec.from_spec(tuple(named.values()))


def size(tensor: tf.Tensor, axis: int) -> int | tf.Tensor:
    """Length of an axis; a plain integer when it is known while tracing."""
    return tf.shape(tensor)[axis] if tensor.shape[axis] is None else tensor.shape[axis]


def lowest_values(specs: Nest, outer: list[int]) -> Nest:
    """An example batch that fits the specs: zeros, or the first category."""

    def fill(spec: tf.TensorSpec) -> tf.Tensor:
        zeros = tf.zeros([*outer, *spec.shape], spec.dtype)
        return zeros + getattr(spec, "minimum", 0) if spec.dtype.is_integer else zeros

    return tf.nest.map_structure(fill, specs)


def merge_time(nest: Nest) -> Nest:
    """`[B, T, ...]` to `[B * T, ...]`."""
    return tf.nest.map_structure(lambda x: tf.reshape(x, [-1, *x.shape[2:]]), nest)


def split_time(nest: Nest, like: tf.Tensor) -> Nest:
    """`[B * T, ...]` to `[B, T, ...]`, with B and T taken from `like`."""
    outer = [size(like, 0), size(like, 1)]
    return tf.nest.map_structure(lambda x: tf.reshape(x, [*outer, *x.shape[1:]]), nest)


def time_slice(nest: Nest, start: int | None, stop: int | None = None) -> Nest:
    """`x[:, start:stop]` of each tensor."""
    return tf.nest.map_structure(lambda x: x[:, start:stop], nest)


def swap_batch_and_time(tensor: tf.Tensor) -> tf.Tensor:
    return tf.transpose(tensor, [1, 0, *range(2, tensor.shape.rank)])


def squared_distance(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """`[N]` squared Euclidean distance between the rows of two `[N, D]` tensors."""
    return tf.reduce_sum(tf.square(a - b), 1)


def mean_over_valid(values: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Averages over real transitions, skipping end-to-reset pairs; zero when there is none."""
    total = tf.reduce_sum(tf.where(valid, values, 0.0))
    return total / tf.maximum(tf.reduce_sum(tf.cast(valid, tf.float32)), 1.0)


def repeat(count: int | tf.Tensor, step: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
    """Runs `step(0) .. step(count - 1)` in one in-graph loop; returns the mean of their scalars."""
    if isinstance(count, int) and count == 1:
        return step(tf.constant(0))
    _, total = tf.while_loop(
        lambda index, _: index < count,
        lambda index, total: (index + 1, total + step(index)),
        (0, 0.0),
        parallel_iterations=1,
    )
    return total / tf.maximum(tf.cast(count, tf.float32), 1.0)
