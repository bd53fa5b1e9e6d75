"""A function of observations as the `Network` that TF-Agents' own agents ask for."""

import tensorflow as tf
from tf_agents.networks import network
from tf_agents.specs import BoundedTensorSpec

from scme_tf.common.tensors import Nest
from scme_tf.nn.regularisers import Regularisers


class FunctionNetwork(network.Network):
    """Calls the module `function(observation)`, whose variables and regularisers it takes on."""

    def __init__(self, function: tf.Module, observation_spec: Nest) -> None:
        super().__init__()
        self.function = function
        self._regularisers: Regularisers | None = None
        # TF-Agents builds a network on random inputs, but cannot draw int8 ones such as masks.
        as_floats = tf.nest.map_structure(
            lambda s: BoundedTensorSpec(s.shape, tf.float32, 0, 1), observation_spec
        )
        self.create_variables(as_floats)
        self._regularisers = Regularisers(function)

    @property
    def losses(self) -> list[tf.Tensor]:
        return self._regularisers.losses() if self._regularisers else []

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
        if self._regularisers:
            self._regularisers.forget()
        return self.function(observation), network_state
