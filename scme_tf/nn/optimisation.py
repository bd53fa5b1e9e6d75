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

    A step keeps nothing but Adam's moments in variables, so several threads may take steps at once.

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
        # Keras files moments under a variable. This one stands for the vector, and stays zero.
        self._move = tf.Variable(tf.zeros(sum(self._sizes)), trainable=False)
        self._adam = keras_adam(learning_rate, [self._move, *self._large], **options)
        self._max_norm = max_norm

    def state(self) -> list[tf.Variable]:
        """The step count and the moments, which `variables` does not reach."""
        return self._adam.weights

    def minimise(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        small, large = tape.gradient(loss, (list(self._small), list(self._large)))
        flat = [
            tf.zeros(size) if gradient is None else tf.reshape(gradient, [size])
            for gradient, size in zip(small, self._sizes, strict=True)
        ]
        gradients = [tf.concat(flat, 0) if flat else None, *large]
        if self._max_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self._max_norm)
        adam = self._adam
        step = tf.cast(adam.iterations + 1, tf.float32)
        rate, decays = adam._decayed_lr(tf.float32), (adam.beta_1, adam.beta_2)
        powers = [tf.pow(decay, step) for decay in decays]
        if flat:
            moves = tf.split(self._small_moves(gradients[0], rate, *powers), list(self._sizes))
            for variable, move in zip(self._small, moves, strict=True):
                variable.assign_sub(tf.reshape(move, variable.shape))
        for variable, gradient in zip(self._large, gradients[1:], strict=True):
            if gradient is not None:
                tf.raw_ops.ResourceApplyAdam(
                    var=variable.handle,
                    m=adam.get_slot(variable, "m").handle,
                    v=adam.get_slot(variable, "v").handle,
                    beta1_power=powers[0],
                    beta2_power=powers[1],
                    lr=rate,
                    beta1=decays[0],
                    beta2=decays[1],
                    epsilon=adam.epsilon,
                    grad=tf.convert_to_tensor(gradient),
                    use_locking=True,
                )
        for variable in (*self._small, *self._large):
            if variable.constraint is not None:
                variable.assign(variable.constraint(variable))
        adam.iterations.assign_add(1)

    def _small_moves(
        self, gradient: tf.Tensor, rate: tf.Tensor, mean_power: tf.Tensor, square_power: tf.Tensor
    ) -> tf.Tensor:
        """Updates the vector's moments, and returns what Adam's kernel would subtract from it."""
        adam = self._adam
        mean, square = (adam.get_slot(self._move, name) for name in "mv")
        mean.assign_add((gradient - mean) * (1 - adam.beta_1))
        square.assign_add((tf.square(gradient) - square) * (1 - adam.beta_2))
        step_size = rate * tf.sqrt(1 - square_power) / (1 - mean_power)
        return mean * step_size / (tf.sqrt(square) + adam.epsilon)
