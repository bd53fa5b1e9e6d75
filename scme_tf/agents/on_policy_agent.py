"""What the actor-critic and PPO share: network, policies, value targets and optimiser."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf
from tf_agents.agents import tf_agent
from tf_agents.policies import greedy_policy, tf_policy
from tf_agents.trajectories import PolicyStep, TimeStep

from scme_tf.agents.actor_critic_network import ActorCriticNetwork
from scme_tf.agents.advantages import SeparateValueTargets, ValueTargets
from scme_tf.agents.schedules import linear
from scme_tf.common.errors import require, require_non_negative
from scme_tf.common.tensors import Nest, as_specs
from scme_tf.nn.networks import Layer
from scme_tf.nn.optimisation import Adam
from scme_tf.nn.regularisers import Regularisers


class ActorCriticLosses(NamedTuple):
    policy: tf.Tensor
    value: tf.Tensor
    entropy: tf.Tensor


def step_weights(weights: Nest) -> tf.Tensor:
    """A scalar, `[B]` or `[B, T + 1]` weights, in a shape that multiplies `[B, T]` terms."""
    weights = tf.cast(1.0 if weights is None else weights, tf.float32)
    return weights[:, :-1] if weights.shape.rank == 2 else weights[..., None]


class _NetworkPolicy(tf_policy.TFPolicy):
    """Samples from the network. When collecting, its info is the LSTM state before the step."""

    def __init__(
        self,
        time_step_spec: TimeStep,
        action_spec: Nest,
        network: ActorCriticNetwork,
        collect: bool,
    ) -> None:
        state = network.initial_state(1)
        spec = {name: tf.TensorSpec(x.shape[1:], x.dtype, name) for name, x in state.items()} or ()
        super().__init__(time_step_spec, action_spec, spec, spec if collect else (), not collect)
        self._network = network

    def _distribution(self, time_step: TimeStep, policy_state: Nest) -> PolicyStep:
        policy, state = self._network.step(time_step.observation, policy_state)
        return PolicyStep(policy, state, policy_state if self.info_spec else ())


class OnPolicyAgent(tf_agent.TFAgent):
    """Learns from `[B, T + 1]` rollouts of its own policy. Its subclasses explain the arguments."""

    def __init__(
        self,
        time_step_spec: TimeStep,
        action_spec: Nest,
        progress: tf.Variable | float,
        *,
        hidden: Sequence[int],
        lstm_size: int,
        encoder: Layer | None,
        learning_rate: float,
        final_learning_rate: float,
        discount: float,
        trace_decay: float,
        entropy_weight: float,
        value_weight: float,
        max_gradient_norm: float,
        network_class: type[ActorCriticNetwork] = ActorCriticNetwork,
        deviation_speed: float = 1.0,
        bonus_discount: float | None = None,
        bonus_is_episodic: bool = False,
    ) -> None:
        tf.Module.__init__(self)
        require_non_negative(
            learning_rate=learning_rate,
            final_learning_rate=final_learning_rate,
            entropy_weight=entropy_weight,
            value_weight=value_weight,
            max_gradient_norm=max_gradient_norm,
            deviation_speed=deviation_speed,
        )
        specs: tuple[TimeStep, Nest] = as_specs(
            time_step_spec=time_step_spec, action_spec=action_spec
        )
        require(isinstance(specs[0], TimeStep), f"Expected env.time_step_spec(), not {specs[0]}.")
        self.separates_rewards = bonus_discount is not None
        value_heads = 1 + self.separates_rewards
        self.network = network_class(
            specs[0].observation, specs[1], hidden, lstm_size, encoder, deviation_speed, value_heads
        )
        self._regularisers = Regularisers(self.network)
        self._targets = (
            ValueTargets(discount, trace_decay)
            if bonus_discount is None
            else SeparateValueTargets(discount, trace_decay, bonus_discount, bonus_is_episodic)
        )
        rate = linear(learning_rate, final_learning_rate, progress)
        self._optimizer = Adam(
            self.network.trainable_variables, rate, max_gradient_norm, epsilon=1e-5
        )
        self._entropy_weight, self._value_weight = entropy_weight, value_weight
        super().__init__(
            *specs,
            policy=greedy_policy.GreedyPolicy(_NetworkPolicy(*specs, self.network, collect=False)),
            collect_policy=_NetworkPolicy(*specs, self.network, collect=True),
            train_sequence_length=None,
            train_step_counter=tf.Variable(0, dtype=tf.int64, trainable=False),
        )

    def _total(self, losses: ActorCriticLosses) -> tf_agent.LossInfo:
        """The weighted terms, plus the regularisers of the network's latest pass."""
        total = losses.policy + self._value_weight * losses.value
        total -= self._entropy_weight * losses.entropy
        return tf_agent.LossInfo(sum(self._regularisers.losses(), total), losses)

    def _descend(self, tape: tf.GradientTape, loss: tf.Tensor) -> None:
        tf.debugging.check_numerics(loss, "The agent's loss is not finite")
        self._optimizer.minimise(tape, loss)
        self.train_step_counter.assign_add(1)
