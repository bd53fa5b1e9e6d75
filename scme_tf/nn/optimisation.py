"""Gradient steps."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

LearningRate = float | Callable[[], tf.Tensor]

_SMALL = 20_000  # Elements, below which launching a kernel costs about as much as running it.


class _AdamW(tf.keras.optimizers.legacy.Adam):
    """With decoupled weight decay (Loshchilov and Hutter 2019), which legacy Adam lacks."""

    def __init__(self, learning_rate: LearningRate, weight_decay: float, **options: Any) -> None:
        super().__init__(learning_rate, **options)
        self._weight_decay = weight_decay

    def _resource_apply_dense(self, grad: tf.Tensor, var: tf.Variable, apply_state: Any) -> Any:
        if self._weight_decay:
            var.assign_sub(self._weight_decay * self._decayed_lr(var.dtype) * var)
        return super()._resource_apply_dense(grad, var, apply_state)


def keras_adam(
    learning_rate: LearningRate,
    variables: Sequence[tf.Variable],
    weight_decay: float = 0.0,
    **options: Any,
) -> Any:
    """Adam with its slots made now: making them on first use would trace the update twice."""
    optimizer = _AdamW(learning_rate, weight_decay, **options)
    optimizer._create_all_weights(list(variables))
    return optimizer


class Adam(tf.Module):
    """Keras' Adam, applied to all small variables as one vector.

    Adam treats each element alone, so the result is the same. But XLA compiles and launches
    three kernels for each variable, and these networks have dozens of small ones.

    Args:
        variables: What to train. Those that a loss does not depend on stay as they are.
        learning_rate: A number or a schedule.
        max_norm: Larger gradients are scaled down to this global norm; 0 for no limit.
    """

    def __init__(
        self,
        variables: Sequence[tf.Variable],
        learning_rate: LearningRate,
        max_norm: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__()
        self._small = [v for v in variables if v.shape.num_elements() < _SMALL]
        self._large = [v for v in variables if v.shape.num_elements() >= _SMALL]
        self._sizes = tuple(variable.shape.num_elements() for variable in self._small)
        self._move = tf.Variable(tf.zeros(sum(self._sizes)), trainable=False)
        self._adam = keras_adam(learning_rate, [self._move, *self._large], **options)
        self._max_norm = max_norm

    def minimise(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        small, large = tape.gradient(loss, (list(self._small), list(self._large)))
        flat = [
            tf.zeros(size) if gradient is None else tf.reshape(gradient, [size])
            for gradient, size in zip(small, self._sizes, strict=True)
        ]
        gradients = [tf.concat(flat, 0) if flat else None, *large]
        if self._max_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self._max_norm)
        self._move.assign(tf.zeros(self._move.shape))
        pairs = zip(gradients, [self._move, *self._large], strict=True)
        self._adam.apply_gradients([pair for pair in pairs if pair[0] is not None])
        for variable, move in zip(
            self._small, tf.split(self._move, list(self._sizes)) if flat else (), strict=True
        ):
            variable.assign_add(tf.reshape(move, variable.shape))
