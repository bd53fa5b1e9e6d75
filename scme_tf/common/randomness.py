"""Random draws whose state is a variable, so that they repeat under XLA and after a restore."""

import random
import zlib

import numpy as np
import tensorflow as tf


def derive_seed(seed: int, purpose: str) -> int:
    """Unrelated seeds for the parts of a run, so that changing one part leaves the others alone."""
    return int(
        np.random.SeedSequence([seed, zlib.crc32(purpose.encode())]).generate_state(1)[0] >> 1
    )


class RandomStream(tf.Module):
    """Seeds for stateless random ops. Like Keras weights, it follows `set_random_seed`."""

    def __init__(self) -> None:
        super().__init__()
        self._key = tf.Variable(random.getrandbits(31), dtype=tf.int64, trainable=False)
        self._draws = tf.Variable(0, dtype=tf.int64, trainable=False)

    def reseed(self, seed: int) -> None:
        self._key.assign(seed)
        self._draws.assign(0)

    def seed(self) -> tf.Tensor:
        """`[2]` seed, new on every call."""
        return tf.cast(tf.stack([self._key, self._draws.assign_add(1)]), tf.int32)

    def normal(self, shape: tf.Tensor | list) -> tf.Tensor:
        return tf.random.stateless_normal(shape, self.seed())

    def uniform(self, shape: tf.Tensor | list) -> tf.Tensor:
        return tf.random.stateless_uniform(shape, self.seed())

    def integers(self, shape: tf.Tensor | list, limit: tf.Tensor | int) -> tf.Tensor:
        """Uniform on `0 .. limit - 1`."""
        return tf.random.stateless_uniform(shape, self.seed(), 0, limit, tf.int32)
