"""Encoders for the parts that `Features` makes."""

import math
from collections.abc import Sequence

import tensorflow as tf

from scme_tf.common.errors import require, require_counts

layers = tf.keras.layers
type Layer = tf.keras.layers.Layer

FILTERS = 32


def require_widths(hidden: Sequence[int]) -> None:
    is_list = isinstance(hidden, Sequence) and not isinstance(hidden, str)
    require(is_list, f"Layer widths must be a list, not {hidden!r}.")
    for width in hidden:
        require_counts(**{"A layer's width": width})


class MLP(tf.Module):
    """Dense layers of the given widths, then a linear one if `outputs` is given."""

    def __init__(
        self, hidden: Sequence[int], activation: str = "relu", outputs: int | None = None
    ) -> None:
        super().__init__()
        require_widths(hidden)
        self.layers = [layers.Dense(width, activation) for width in hidden]
        if outputs is not None:
            self.layers.append(layers.Dense(outputs))

    def __call__(self, *inputs: tf.Tensor) -> tf.Tensor:
        """Joins `[N, D_i]` inputs and returns `[N, D]`."""
        values = tf.concat(inputs, 1)
        for layer in self.layers:
            values = layer(values)
        return values


def pyramid(rows: int, columns: int) -> list[tuple[int, int, int, int]]:
    """(rows, columns, kernel, stride) going into each convolution, down to a side of 4 or less.

    A 42x42 image passes the four layers of Pathak et al. (2017) and leaves 288 features.
    """
    levels = []
    while max(rows, columns) > 4:
        kernel, stride = (8, 4) if max(rows, columns) > 64 else (3, 2)
        levels.append((rows, columns, kernel, stride))
        rows, columns = math.ceil(rows / stride), math.ceil(columns / stride)
    return levels


def _convolutions(shape: Sequence[int]) -> Layer:
    stack = [
        layers.Conv2D(FILTERS, k, s, "same", activation="relu") for *_, k, s in pyramid(*shape[:2])
    ]
    return tf.keras.Sequential([*stack, layers.Flatten()])


def checked(network: Layer | None) -> Layer | None:
    require(
        not any(kind.__module__.startswith("keras.") for kind in type(network).__mro__),
        "This network was made with Keras 3, and TF-Agents needs Keras 2. Make it with tf_keras, "
        "or with tf.keras after `import scme_tf, tf_agents`.",
    )
    require(
        network is None or isinstance(network, layers.Layer),
        f"A custom network must be a tf.keras layer or model, not {type(network)}.",
    )
    return network


def fresh_copy(network: Layer | None) -> Layer | None:
    """The same architecture with new weights."""
    return None if network is None else type(network).from_config(network.get_config())


class Encoder(tf.Module):
    """Parts to `[N, D]`: convolutions for each image, then dense layers over everything.

    Args:
        shapes: `Features.shapes`.
        hidden: Widths of the dense layers.
        activation: Their activation.
        outputs: Width of a final linear layer, if one is wanted.
        custom: A Keras network to use in place of all but the final layer. It takes the one
            part, or a list of several, and returns `[N, D]`.
    """

    def __init__(
        self,
        shapes: Sequence[Sequence[int]],
        hidden: Sequence[int],
        activation: str = "relu",
        outputs: int | None = None,
        custom: Layer | None = None,
    ) -> None:
        super().__init__()
        self.custom = checked(custom)
        self.convolutions = [_convolutions(s) for s in shapes if len(s) == 3 and custom is None]
        self.dense = MLP(hidden if custom is None else (), activation, outputs)

    def __call__(self, parts: list[tf.Tensor]) -> tf.Tensor:
        if self.custom is not None:
            encoded = self.custom(parts if len(parts) > 1 else parts[0])
            require(
                tf.is_tensor(encoded) and encoded.shape.rank == 2,
                "A custom encoder must return one [batch, features] tensor.",
            )
            return self.dense(encoded)
        images = [network(part) for network, part in zip(self.convolutions, parts, strict=False)]
        return self.dense(*images, *parts[len(images) :])
