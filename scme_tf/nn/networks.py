"""Encoders for the parts that `Features` makes."""

import contextlib
import copy
import math
import pickle
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from scme_tf.common.errors import UsageError, require, require_counts
from scme_tf.nn.copying import copy_objects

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
        self,
        hidden: Sequence[int],
        activation: str = "relu",
        outputs: int | None = None,
        first_layer: type[Layer] = layers.Dense,
    ) -> None:
        super().__init__()
        require_widths(hidden)
        self.layers = [
            (first_layer if at == 0 else layers.Dense)(width, activation)
            for at, width in enumerate(hidden)
        ]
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


def copy_with_weights(network: Layer) -> Layer:
    """An independent copy of a Keras network, built or not, with the same weights if it has any."""
    checked(network)
    uncopyable = (pickle.PickleError, TypeError, ValueError, NotImplementedError, tf.errors.OpError)
    try:
        return copy_objects(network)
    except uncopyable as error:
        with contextlib.suppress(*uncopyable):
            return copy.deepcopy(network)  # Keras saves and loads it, which suits a loaded model.
        raise UsageError(f"Cannot copy the network {network.name!r}: {error}") from error


def _is_all_in_its_config(layer: Layer) -> bool:
    """True of Keras' own and registered layers, unless they hold code or weights that are fixed."""
    kind = type(layer)
    is_registered = tf.keras.utils.get_registered_name(kind) != kind.__name__
    return (
        (is_registered or kind.__module__.startswith("tf_keras."))
        and not isinstance(layer, layers.Lambda)
        and layer.trainable
        and not layer._non_trainable_weights
    )


def fresh_copy(network: Layer | None) -> Layer | None:
    """The same architecture with new trainable weights. Frozen ones and statistics are copied."""
    if network is None:
        return None
    if all(map(_is_all_in_its_config, network._flatten_layers())):
        with contextlib.suppress(TypeError, ValueError, NotImplementedError):  # Own activations.
            return type(network).from_config(network.get_config())
    fresh, shuffler = copy_with_weights(network), np.random.default_rng(0)
    for layer in fresh._flatten_layers():
        # A weight forgets its initialiser. Its own values, shuffled, have the right scale.
        for weight in layer._trainable_weights if layer.trainable else ():
            weight.assign(shuffler.permutation(np.ravel(weight)).reshape(weight.shape))
    return fresh


class Encoder(tf.Module):
    """Parts to `[N, D]`: convolutions for each image, then dense layers over everything.

    Args:
        shapes: `Features.shapes`.
        hidden: Widths of the dense layers.
        activation: Their activation.
        outputs: Width of a final linear layer, if one is wanted.
        custom: A Keras network to use in place of all but the final layer. It takes the one
            part, or a list of several, and returns `[N, D]`. It runs in inference mode.
        first_layer: The kind of the first hidden dense layer.
    """

    def __init__(
        self,
        shapes: Sequence[Sequence[int]],
        hidden: Sequence[int],
        activation: str = "relu",
        outputs: int | None = None,
        custom: Layer | None = None,
        first_layer: type[Layer] = layers.Dense,
    ) -> None:
        super().__init__()
        self.custom = checked(custom)
        self.convolutions = [_convolutions(s) for s in shapes if len(s) == 3 and custom is None]
        self.dense = MLP(hidden if custom is None else (), activation, outputs, first_layer)

    def __call__(self, parts: list[tf.Tensor]) -> tf.Tensor:
        if len(parts[0].shape) == 4 and parts[0].shape[0] == 1:
            # oneDNN takes 40 times as long to convolve one image as two.
            return self([tf.concat([part, part], 0) for part in parts])[:1]
        if self.custom is not None:
            encoded = self.custom(parts if len(parts) > 1 else parts[0], training=False)
            require(
                tf.is_tensor(encoded) and encoded.shape.rank == 2,
                "A custom encoder must return one [batch, features] tensor.",
            )
            return self.dense(encoded)
        images = [network(part) for network, part in zip(self.convolutions, parts, strict=False)]
        return self.dense(*images, *parts[len(images) :])
