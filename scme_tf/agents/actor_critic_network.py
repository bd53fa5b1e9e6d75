"""The policy and value network of A2C, A3C and PPO."""

from collections.abc import Sequence

import tensorflow as tf
from tensorflow_probability import distributions as tfd
from tf_agents.trajectories import StepType

from scme_tf.agents.actor import Actor
from scme_tf.agents.distributions import ActionHead
from scme_tf.common import tensors
from scme_tf.common.errors import require_counts
from scme_tf.common.randomness import RandomStream
from scme_tf.common.tensors import Nest
from scme_tf.nn.features import Features
from scme_tf.nn.grounding import grounding_for
from scme_tf.nn.networks import MLP, Encoder, Layer, fresh_copy

State = dict[str, tf.Tensor]


class ActorCriticNetwork(Actor):
    """Policy and value share their encoder on images or with an LSTM; otherwise each has its own.

    Args:
        observation_spec: Tensor specs. A top-level `mask` or `action_mask` is respected.
        action_spec: One tensor spec.
        hidden: Widths of the dense layers.
        lstm_size: Units of an LSTM after them, or 0 for none.
        encoder: A Keras network in place of the dense layers and any convolutions.
        deviation_speed: As for `ActionHead`.
        value_heads: With several, values have one more axis, at the end.
    """

    is_stochastic = True
    features_class: type[Features] = Features

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: tf.TensorSpec,
        hidden: Sequence[int] = (64, 64),
        lstm_size: int = 0,
        encoder: Layer | None = None,
        deviation_speed: float = 1.0,
        value_heads: int = 1,
    ) -> None:
        super().__init__()
        require_counts(0, lstm_size=lstm_size)
        self.features = self.features_class(observation_spec)
        self.grounding = grounding_for(observation_spec) if encoder is None else None
        shapes, images = self.features.shapes, self.features.has_images
        self.encoder = Encoder(shapes, hidden, "relu" if images else "tanh", custom=encoder)
        shared = images or lstm_size
        self.critic = (
            None if shared else Encoder(shapes, hidden, "tanh", custom=fresh_copy(encoder))
        )
        self.lstm = tf.keras.layers.LSTMCell(lstm_size) if lstm_size else None
        self.action_head = ActionHead(action_spec, deviation_speed)
        self.value_head = MLP((), outputs=value_heads)
        example = tensors.lowest_values(observation_spec, [1, 1])
        self.unroll(example, tf.zeros([1, 1], tf.int32), self.initial_state(1))

    def initial_state(self, batch_size: int | tf.Tensor) -> State:
        if self.lstm is None:
            return {}
        return {name: tf.zeros([batch_size, self.lstm.units]) for name in ("lstm_h", "lstm_c")}

    def step(self, observation: Nest, state: State) -> tuple[tfd.Distribution, State]:
        """The `[B]` policy for one `[B, ...]` observation, and the next state."""
        hidden = self.encoder(self._parts(observation))
        if self.lstm is not None:
            state = self._recur(self._drive(hidden), state)
            hidden = self._read_out(state["lstm_h"], hidden)
        return self.action_head(hidden, observation, [tensors.size(hidden, 0)]), state

    def policy_and_value(self, observation: Nest) -> tuple[tfd.Distribution, tf.Tensor]:
        """As `unroll`, for `[B, ...]` observations and a network without an LSTM."""
        parts = self._parts(observation)
        return self._heads(observation, parts, self.encoder(parts), [tensors.size(parts[0], 0)])

    def unroll(
        self, observation: Nest, step_type: tf.Tensor, state: State
    ) -> tuple[tfd.Distribution, tf.Tensor]:
        """The `[B, T]` policy and standardised values of sequences that begin in `state`."""
        parts = self._parts(tensors.merge_time(observation))
        hidden = self.encoder(parts)
        if self.lstm is not None:
            drive = tensors.split_time(self._drive(hidden), step_type)
            inputs = (drive, tf.equal(step_type, StepType.FIRST))
            states = tf.scan(
                lambda state, step: self._recur(step[0], self.restart(state, step[1])),
                tf.nest.map_structure(tensors.swap_batch_and_time, inputs),
                state,
            )
            memory = tensors.merge_time(tensors.swap_batch_and_time(states["lstm_h"]))
            hidden = self._read_out(memory, hidden)
        outer = [tensors.size(step_type, 0), tensors.size(step_type, 1)]
        return self._heads(observation, parts, hidden, outer)

    def __call__(
        self, observation: Nest, state: State, random: RandomStream | None = None
    ) -> tuple[tf.Tensor, State]:
        policy, state = self.step(observation, state)
        return policy.mode() if random is None else policy.sample(seed=random.seed()), state

    def _parts(self, observation: Nest) -> list[tf.Tensor]:
        parts = self.features(observation)
        if self.grounding:
            parts[-1] = tf.concat([parts[-1], self.grounding(observation)], 1)
        return parts

    def _heads(
        self, observation: Nest, parts: list[tf.Tensor], hidden: tf.Tensor, outer: list
    ) -> tuple[tfd.Distribution, tf.Tensor]:
        values = self.value_head(hidden if self.critic is None else self.critic(parts))
        shape = outer if values.shape[1] == 1 else [*outer, values.shape[1]]
        return self.action_head(hidden, observation, outer), tf.reshape(values, shape)

    def _read_out(self, memory: tf.Tensor, encoded: tf.Tensor) -> tf.Tensor:
        """What the heads see, from the LSTM's `[N, H]` output and its `[N, D]` input."""
        return memory

    def _drive(self, inputs: tf.Tensor) -> tf.Tensor:
        """`[N, 4 H]`, the inputs' part of the LSTM's gates. One product serves all time steps."""
        assert self.lstm is not None
        if not self.lstm.built:
            self.lstm.build(inputs.shape)
        return tf.matmul(inputs, self.lstm.kernel) + self.lstm.bias

    def _recur(self, drive: tf.Tensor, state: State) -> State:
        assert self.lstm is not None
        gates = drive + tf.matmul(state["lstm_h"], self.lstm.recurrent_kernel)
        admit, keep, new, show = tf.split(gates, 4, 1)
        cell = tf.sigmoid(keep) * state["lstm_c"] + tf.sigmoid(admit) * tf.tanh(new)
        return {"lstm_h": tf.sigmoid(show) * tf.tanh(cell), "lstm_c": cell}
