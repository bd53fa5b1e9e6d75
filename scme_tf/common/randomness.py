"""Random draws whose state is a variable, so that they repeat under XLA and after a restore."""

import contextlib
import contextvars
import math
import random
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

_source: contextvars.ContextVar[Any] = contextvars.ContextVar("source of random streams")


def derive_seed(seed: int, purpose: str) -> int:
    """Unrelated seeds for the parts of a run, so that changing one part leaves the others alone."""
    return int(
        np.random.SeedSequence([seed, zlib.crc32(purpose.encode())]).generate_state(1)[0] >> 1
    )


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Decides the initial weights and the random streams of what is built inside.

    Streams get a generator of their own: other threads, such as Dask's, draw from Python's.
    """
    tf.keras.utils.set_random_seed(seed)
    token = _source.set(random.Random(seed))
    try:
        yield
    finally:
        _source.reset(token)


def _fold(bits: tf.Tensor, shift: int) -> tf.Tensor:
    return tf.bitwise.bitwise_xor(bits, tf.bitwise.right_shift(bits, np.uint64(shift)))


def split_mix(positions: tf.Tensor) -> tf.Tensor:
    """SplitMix64's outputs at the given positions of its sequence (Steele et al. 2014); uint64."""
    bits = positions * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = _fold(bits, shift) * np.uint64(factor)
    return _fold(bits, 31)


class RandomStream(tf.Module):
    """A position in SplitMix64's sequence. Like Keras weights, it follows `set_random_seed`.

    Under XLA on a CPU, TensorFlow's own generators took a tenth of an SCME update and seconds
    to compile.
    """

    def __init__(self) -> None:
        super().__init__()
        self._position = tf.Variable(
            _source.get(random).getrandbits(62), dtype=tf.int64, trainable=False
        )

    def reseed(self, seed: int) -> None:
        self._position.assign(random.Random(seed).getrandbits(62))

    def _bits(self, shape: list, width: int) -> tf.Tensor:
        """int32 values with `width` random bits each."""
        count = tf.cast(math.prod(shape), tf.int64)
        positions = self._position.assign_add(count) - tf.range(count)
        bits = split_mix(tf.bitcast(positions, tf.uint64))
        return tf.reshape(
            tf.cast(tf.bitwise.right_shift(bits, np.uint64(64 - width)), tf.int32), shape
        )

    def uniform(self, shape: list) -> tf.Tensor:
        """Strictly between 0 and 1."""
        return (tf.cast(self._bits(shape, 23), tf.float32) + 0.5) * 2.0**-23

    def normal(self, shape: list) -> tf.Tensor:
        return tf.math.ndtri(self.uniform(shape))

    def integers(self, shape: list, limit: tf.Tensor | int) -> tf.Tensor:
        """From 0 to `limit - 1`."""
        return self._bits(shape, 31) % limit

    def seed(self) -> tf.Tensor:
        """`[2]` seed for a stateless op."""
        return self._bits([2], 31)
