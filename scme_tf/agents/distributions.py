"""From a network's features to a distribution over actions."""

from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow_probability import distributions as tfd

from scme_tf.agents.actor import keep_legal
from scme_tf.common.errors import require
from scme_tf.common.masks import mask_key
from scme_tf.common.tensors import EXPONENTS, Nest

# An action's logarithm may have far to go, and then has to be hit closely. Its shared offset moves
# this many times as fast as the network, so all states go together, and its deviation likewise.
OFFSET_SPEED, EXPONENT_DEVIATION_SPEED = 30.0, 10.0


class ActionHead(tf.Module):
    """Independent categoricals for integer actions, or a diagonal Gaussian for real ones.

    The policy starts out nearly uniform, or centred and as wide as its bounds.

    Args:
        spec: Of the actions.
        deviation_speed: The Gaussian's log deviation is this many times its variable, so that Adam
            moves it as many times as fast.
    """

    def __init__(self, spec: tf.TensorSpec, deviation_speed: float = 1.0) -> None:
        super().__init__()
        self._speed: Any = float(deviation_speed)
        require(isinstance(spec, tf.TensorSpec), f"The action must be one tensor, not {spec}.")
        self._shape, self._dtype = tuple(spec.shape), spec.dtype
        low = np.broadcast_to(getattr(spec, "minimum", -np.inf), self._shape).astype(float)
        high = np.broadcast_to(getattr(spec, "maximum", np.inf), self._shape).astype(float)
        if spec.dtype.is_integer:
            require(not low.any(), f"Discrete actions must be numbered from 0, unlike {spec}.")
            self._exists = np.arange(high.max() + 1) <= high[..., None]
            outputs = self._exists.size
        else:
            bounded = high - low < 1e6
            low, high = np.where(bounded, low, -1.0), np.where(bounded, high, 1.0)
            self._centre, self._radius = np.float32((high + low) / 2), np.float32((high - low) / 2)
            self._is_exponent = ~bounded & (spec.name == EXPONENTS)
            self._speed = np.float32(
                np.where(self._is_exponent, EXPONENT_DEVIATION_SPEED, self._speed)
            )
            self.log_scale = tf.Variable(tf.zeros(self._shape))
            outputs = low.size
        small = tf.keras.initializers.VarianceScaling(1e-4)
        self.dense = tf.keras.layers.Dense(outputs, kernel_initializer=small)

    def __call__(self, features: tf.Tensor, observation: Nest, outer: list) -> tfd.Distribution:
        """Takes `[N, D]` features; returns a distribution with batch shape `outer`, of size N."""
        outputs = self.dense(features)
        if self._dtype.is_integer:
            logits = tf.reshape(outputs, [*outer, *self._exists.shape])
            if not self._shape:
                return tfd.Categorical(keep_legal(logits, observation), dtype=self._dtype)
            if key := mask_key(observation):  # It has the masks of all choices, end to end.
                places = np.cumsum(self._exists).reshape(self._exists.shape) - 1
                mask = tf.cast(observation[key], tf.float32)
                logits = keep_legal(logits, {key: tf.gather(mask, places, axis=len(outer))})
            each = tfd.Categorical(tf.where(self._exists, logits, -1e30), dtype=self._dtype)
        else:
            mean = self._centre + self._radius * tf.reshape(outputs, [*outer, *self._shape])
            scale = tf.maximum(self._radius * tf.exp(self._speed * self.log_scale), 1e-6)
            if self._is_exponent.any():
                offset = OFFSET_SPEED * tf.reshape(self.dense.bias, self._shape)
                mean = tf.where(self._is_exponent, mean + offset, mean)
                # Unbounded, it would grow until one wild action's reward dwarfed all others.
                scale = tf.where(self._is_exponent, scale / (1 + scale), scale)
            each = tfd.Normal(mean, scale + tf.zeros_like(mean))
        return tfd.Independent(each, len(self._shape))
