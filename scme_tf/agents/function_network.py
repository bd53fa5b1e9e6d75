"""A function of observations as the `Network` that TF-Agents' own agents ask for."""

from collections.abc import Callable

import tensorflow as tf
from tf_agents.networks import network
from tf_agents.specs import BoundedTensorSpec

from scme_tf.common.tensors import Nest


class FunctionNetwork(network.Network):
    """Calls `function(observation)`. If that is a `tf.Module`, its variables are the network's."""

    def __init__(self, function: Callable[[Nest], Nest], observation_spec: Nest) -> None:
        super().__init__()
        self.function = function
        # TF-Agents builds a network on random inputs, but cannot draw int8 ones such as masks.
        as_floats = tf.nest.map_structure(
            lambda s: BoundedTensorSpec(s.shape, tf.float32, 0, 1), observation_spec
        )
        self.create_variables(as_floats)

    @property
    def input_tensor_spec(self) -> None:
        """None, so that inputs are not held to the type that the network was built with."""
        return None

    def call(
        self,
        observation: Nest,
        step_type: Nest = None,
        network_state: Nest = (),
        training: bool = False,
    ) -> tuple[Nest, Nest]:
        return self.function(observation), network_state
