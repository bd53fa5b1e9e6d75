"""A small network for game frames, made to learn from few of them on a CPU."""

import gin
import tensorflow as tf

from scme_tf.common.errors import require_counts, require_flags
from scme_tf.nn.networks import Layer, layers


@tf.keras.utils.register_keras_serializable("scme_tf")
class Centred(layers.Layer):
    """Takes each image's mean away, and stretches what is left to about unit size."""

    def call(self, pixels: tf.Tensor) -> tf.Tensor:
        return 4 * (pixels - tf.reduce_mean(pixels, (1, 2, 3), keepdims=True))


@tf.keras.utils.register_keras_serializable("scme_tf")
class RowsCentred(layers.Layer):
    """Takes the mean of each row of `[N, H, W, C]` away."""

    def call(self, values: tf.Tensor) -> tf.Tensor:
        return values - tf.reduce_mean(values, 2, keepdims=True)


@gin.configurable
def pixel_encoder(features: int = 256, centre_rows: bool = False) -> Layer:
    """`[N, H, W, C]` pixels in [0, 1] to `[N, features]`, for an agent's `encoder`.

    Frames of one game look much alike. Centred inputs and a normalised output make their
    differences count from the first update.

    Args:
        features: Width of the output.
        centre_rows: Centre each row, of the pixels and of the convolutions' output. In a game
            seen from the side, that removes sky and ground and leaves the objects.
    """
    require_counts(features=features)
    require_flags(centre_rows=centre_rows)
    options = {"activation": "relu", "kernel_initializer": "he_normal"}
    convolutions = [layers.Conv2D(16, 6, 3, **options), layers.Conv2D(32, 3, 2, **options)]
    if centre_rows:
        maps = [RowsCentred(), layers.Rescaling(8.0), *convolutions, RowsCentred()]
    else:
        maps = [Centred(), *convolutions]
    return tf.keras.Sequential(
        [
            *maps,
            layers.Flatten(),
            layers.Dense(features),
            layers.LayerNormalization(epsilon=1e-6),  # Below 1e-5, Keras avoids a slow kernel.
            layers.ReLU(),
        ]
    )
