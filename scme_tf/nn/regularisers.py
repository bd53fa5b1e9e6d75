"""The penalties that Keras layers ask for, wherever in a module they are."""

from collections.abc import Callable

import tensorflow as tf

from scme_tf.nn.networks import Layer, layers


class Regularisers:
    """Keras gathers `losses` through layers and models only, and stops at a `tf.Module`.

    Args:
        module: It must have been called, since layers declare their penalties as they first run.
        is_trained: Leaves out layers that have to stay as they are, such as a random target.
    """

    def __init__(
        self, module: tf.Module, is_trained: Callable[[Layer], bool] = lambda _: True
    ) -> None:
        found = [m for m in module.submodules if isinstance(m, layers.Layer)]
        inner = {id(part) for layer in found for part in layer._flatten_layers(include_self=False)}
        self._layers = [x for x in found if id(x) not in inner and x.losses and is_trained(x)]

    def forget(self) -> None:
        """Drops the penalties of earlier calls. Keras does so itself, except inside a layer."""
        for layer in self._layers:
            layer._clear_losses()

    def losses(self) -> list[tf.Tensor]:
        """Scalar penalties on the weights, and on the activity of each network's latest call."""
        return [tf.cast(tf.reduce_sum(x), tf.float32) for one in self._layers for x in one.losses]
