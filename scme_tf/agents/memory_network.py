"""The network of `recurrent-ppo`."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from scme_tf.agents.actor_critic_network import ActorCriticNetwork
from scme_tf.common.errors import require_counts
from scme_tf.common.tensors import Nest
from scme_tf.nn.features import StandardisedFeatures
from scme_tf.nn.networks import MLP

FORGET_BIAS = 3.0  # At first a cell keeps 95% a step. With Keras' 1, it keeps 73%.


def _normalised(values: tf.Tensor) -> tf.Tensor:
    return values * tf.math.rsqrt(tf.reduce_mean(tf.square(values), 1, keepdims=True) + 1e-6)


class MemoryNetwork(ActorCriticNetwork):
    """Made so that a brief cue can affect a later action before anything has been learnt.

    Rare inputs are magnified, the LSTM starts out forgetting slowly, and a dense layer compares
    what it remembers with what is seen now. The arguments are those of `ActorCriticNetwork`.
    """

    features_class = StandardisedFeatures

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: tf.TensorSpec,
        hidden: Sequence[int],
        lstm_size: int,
        *others: Any,
    ) -> None:
        require_counts(lstm_size=lstm_size)
        self.comparison = MLP([lstm_size])
        super().__init__(observation_spec, action_spec, hidden, lstm_size, *others)
        assert self.lstm is not None
        self.lstm.bias.assign(FORGET_BIAS * self.lstm.bias)  # The other gates' are 0.

    def _read_out(self, memory: tf.Tensor, encoded: tf.Tensor) -> tf.Tensor:
        return self.comparison(_normalised(memory), _normalised(encoded))
