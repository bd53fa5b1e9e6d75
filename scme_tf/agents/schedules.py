"""Values that change as a run uses up its budget."""

from collections.abc import Callable

import tensorflow as tf

from scme_tf.common.errors import require_between


def linear(
    start: float, end: float, progress: tf.Variable | float, over: float = 1.0
) -> Callable[[], tf.Tensor]:
    """Moves from `start` to `end` as `progress` goes from 0 to `over`, then stays there."""
    if not isinstance(progress, tf.Variable):
        require_between(0, 1, progress=progress)
    return lambda: start + (end - start) * tf.minimum(progress / max(over, 1e-9), 1.0)
