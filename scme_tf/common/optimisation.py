"""Gradient steps."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def adam(
    learning_rate: float | Callable[[], tf.Tensor], variables: list[tf.Variable], **options: Any
) -> tf.keras.optimizers.legacy.Optimizer:
    """Adam with its slots made now: making them on first use would trace the update twice."""
    optimizer = tf.keras.optimizers.legacy.Adam(learning_rate, **options)
    optimizer._create_all_weights(variables)
    return optimizer


def minimise(
    optimizer: tf.keras.optimizers.legacy.Optimizer,
    tape: tf.GradientTape,
    loss: tf.Tensor,
    variables: list[tf.Variable],
    max_norm: float | None = None,
) -> None:
    """One step down the loss. Variables that it does not depend on are left alone."""
    gradients = tape.gradient(loss, variables)
    if max_norm:
        gradients, _ = tf.clip_by_global_norm(gradients, max_norm)
    pairs = zip(gradients, variables, strict=True)
    optimizer.apply_gradients([pair for pair in pairs if pair[0] is not None])
