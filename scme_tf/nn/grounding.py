"""Finding what a text names in a grid of codes."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from scme_tf.common.tensors import WORDS, Nest
from scme_tf.nn.fields import Categories, fields_of
from scme_tf.nn.networks import layers

FILTERS = 4
MOST_CLASSES = 256  # Over a cell's channels. Each has weights for every word.


class Grounding(tf.Module):
    """The words give filters, which are matched against each cell of a grid.

    A dense layer would have to learn what "red" means once for every cell.

    Args:
        texts: The indices of the bags of words in the flattened observation.
        grid: That of the `[H, W]` or `[H, W, C]` codes.
        lowest: `[C]`, each channel's first code.
        classes: `[C]`, how many it has.
    """

    def __init__(
        self, texts: Sequence[int], grid: int, lowest: np.ndarray, classes: np.ndarray
    ) -> None:
        super().__init__()
        self._texts, self._grid = tuple(texts), grid
        self._lowest, self._classes = lowest.astype(np.int32), tuple(map(int, classes))
        start = tf.keras.initializers.RandomNormal(stddev=0.2)
        self.filters = layers.Dense(sum(self._classes) * FILTERS, kernel_initializer=start)

    def __call__(self, observation: Nest) -> tf.Tensor:
        """`[N, ...]` observations to `[N, H * W * FILTERS]` matches."""
        leaves = tf.nest.flatten(observation)
        words = tf.concat([tf.cast(leaves[at], tf.float32) for at in self._texts], 1)
        filters = tf.reshape(self.filters(words), [-1, sum(self._classes), FILTERS])
        codes = tf.cast(leaves[self._grid], tf.int32) - self._lowest
        count = codes.shape[1] * codes.shape[2]
        channels = tf.unstack(tf.reshape(codes, [-1, count, len(self._classes)]), axis=2)
        pairs = zip(channels, self._classes, strict=True)
        cells = tf.concat([tf.one_hot(codes, classes) for codes, classes in pairs], 2)
        return tf.reshape(tf.nn.relu(tf.matmul(cells, filters)), [-1, count * FILTERS])


def grounding_for(spec: Nest) -> Grounding | None:
    """For the first grid of codes in an observation that has text too."""
    leaves = tf.nest.flatten(spec)
    texts = [at for at, leaf in enumerate(leaves) if leaf.name == WORDS]
    for at, leaf in enumerate(leaves):
        if texts and leaf.shape.rank in (2, 3) and isinstance(fields_of(leaf)[0], Categories):
            low, high = (
                np.atleast_3d(np.broadcast_to(bound, leaf.shape).astype(int))
                for bound in (leaf.minimum, leaf.maximum)
            )
            lowest = low.min((0, 1))
            if (classes := high.max((0, 1)) + 1 - lowest).sum() <= MOST_CLASSES:
                return Grounding(texts, at, lowest, classes)
    return None
