"""A small network for game frames, made to learn from few of them on a CPU."""

import gin
import tensorflow as tf

from scme_tf.common.errors import require_counts
from scme_tf.curiosity.networks import Layer, layers


@tf.keras.utils.register_keras_serializable("scme_tf")
class Centred(layers.Layer):
    """Takes each image's mean away, and stretches what is left to about unit size."""

    def call(self, pixels: tf.Tensor) -> tf.Tensor:
        return 4 * (pixels - tf.reduce_mean(pixels, (1, 2, 3), keepdims=True))


@gin.configurable
def pixel_encoder(features: int = 256) -> Layer:
    """`[N, H, W, C]` pixels in [0, 1] to `[N, features]`, for an agent's `encoder`.

    Frames of one game look much alike. Centred inputs and a normalised output make their
    differences count from the first update.
    """
    require_counts(features=features)
    options = {"activation": "relu", "kernel_initializer": "he_normal"}
    return tf.keras.Sequential(
        [
            Centred(),
            layers.Conv2D(16, 6, 3, **options),
            layers.Conv2D(32, 3, 2, **options),
            layers.Flatten(),
            layers.Dense(features),
            layers.LayerNormalization(epsilon=1e-6),  # Below 1e-5, Keras avoids a slow kernel.
            layers.ReLU(),
        ]
    )
