"""Keeping a model's copies in step under a distribution strategy."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from scme_tf.common.tensors import Nest, size

type Step = Callable[[Nest], tuple[tf.Tensor, tf.Tensor]]


def is_mirrored(variable: tf.Variable) -> bool:
    return isinstance(variable, tf.distribute.DistributedValues)


def run_once(step: Step, batch: Nest, variables: Sequence[tf.Variable]) -> tuple[Nest, Nest]:
    """Runs `step` on the first device, over every replica's rows, and mirrors what it changed.

    The step may then assign to its variables freely, inside loops and XLA too, and its result
    does not depend on the number of replicas.

    Args:
        step: From `[B, ...]` tensors to a scalar and one `[B, ...]` tensor.
        batch: This replica's rows.
        variables: All that the step may change.

    Returns:
        The scalar, and this replica's rows of the tensor.
    """
    context = tf.distribute.get_replica_context()
    if not (context and tf.distribute.has_strategy()):
        return _on_first_copy(step, batch, variables)

    def merged(strategy: tf.distribute.Strategy, batches: Nest) -> tuple[Nest, Nest]:
        local = strategy.experimental_local_results(batches)
        whole = tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), *local)
        scalar, rows = _on_first_copy(step, whole, variables)
        parts = tf.split(rows, [size(tf.nest.flatten(one)[0], 0) for one in local])
        return scalar, strategy.experimental_distribute_values_from_function(
            lambda replica: parts[replica.replica_id_in_sync_group]
        )

    return context.merge_call(merged, (batch,))


def _on_first_copy(step: Step, batch: Nest, variables: Sequence[tf.Variable]) -> tuple[Nest, Nest]:
    mirrored = list(filter(is_mirrored, variables))
    if not mirrored:
        return step(batch)
    strategy, results = mirrored[0].distribute_strategy, []
    with strategy.scope():
        # Within an update, a mirrored variable stands for its copy on that device.
        first_device = strategy.extended.parameter_devices[:1]
        strategy.extended.update_non_slot(first_device, lambda: results.append(step(batch)))
    for first, *others in map(strategy.experimental_local_results, mirrored):
        for other in others:
            other.assign(first)
    return results[0]
