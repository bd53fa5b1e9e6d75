"""The networks that methods are made of: the agents' encoder, and a decoder to match."""

import math
from collections.abc import Sequence

import tensorflow as tf

from scme_tf.common.errors import require
from scme_tf.nn.networks import FILTERS, MLP, Encoder, Layer, checked, layers, pyramid

__all__ = ["Decoder", "Encoder"]


def _deconvolutions(shape: Sequence[int]) -> Layer:
    levels = pyramid(*shape[:2])
    top = [math.ceil(side / levels[-1][3]) for side in levels[-1][:2]]
    stack = [layers.Dense(math.prod(top) * FILTERS, "relu"), layers.Reshape([*top, FILTERS])]
    for depth, (rows, columns, kernel, stride) in reversed(list(enumerate(levels))):
        filters, activation = (FILTERS, "relu") if depth else (shape[2], None)
        stack.append(layers.Conv2DTranspose(filters, kernel, stride, "same", activation=activation))
        if rows % stride or columns % stride:
            stack.append(layers.Cropping2D(((0, -rows % stride), (0, -columns % stride))))
    return tf.keras.Sequential(stack)


class Decoder(tf.Module):
    """`[N, D]` to logits or means shaped like the parts, or a `custom` Keras network for that.

    Without `deconvolve`, an image comes from one dense layer, which is much quicker on a CPU.
    """

    def __init__(
        self,
        shapes: Sequence[Sequence[int]],
        hidden: Sequence[int],
        activation: str = "relu",
        custom: Layer | None = None,
        deconvolve: bool = True,
    ) -> None:
        super().__init__()
        self._shapes = [tuple(shape) for shape in shapes]
        self.custom = checked(custom)
        if custom is None:
            self.dense = MLP(hidden, activation)
            self.heads = [
                _deconvolutions(s) if len(s) == 3 and deconvolve else layers.Dense(math.prod(s))
                for s in shapes
            ]

    def __call__(self, *inputs: tf.Tensor) -> list[tf.Tensor]:
        if self.custom is None:
            hidden = self.dense(*inputs)
            pairs = zip(self.heads, self._shapes, strict=True)
            return [tf.reshape(head(hidden), [-1, *shape]) for head, shape in pairs]
        parts = tf.nest.flatten(self.custom(tf.concat(inputs, 1), training=False))
        shapes, wanted = [tuple(p.shape[1:]) for p in parts], [tuple(s) for s in self._shapes]
        require(shapes == wanted, f"A custom decoder must return shapes {wanted}, not {shapes}.")
        return parts
