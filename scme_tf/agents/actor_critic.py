"""The advantage actor-critic of Mnih et al. (2016), which TF-Agents lacks."""

from collections.abc import Sequence
from typing import NamedTuple

import gin
import tensorflow as tf
from tf_agents.agents import tf_agent
from tf_agents.policies import greedy_policy, tf_policy
from tf_agents.trajectories import PolicyStep, TimeStep, Trajectory

from scme_tf.agents.actor import Learner
from scme_tf.agents.actor_critic_network import ActorCriticNetwork
from scme_tf.agents.advantages import ValueTargets
from scme_tf.agents.schedules import linear
from scme_tf.common.errors import require, require_non_negative
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import Nest, as_specs, mean_over_valid
from scme_tf.nn.networks import Layer
from scme_tf.nn.optimisation import Adam


class ActorCriticLosses(NamedTuple):
    policy: tf.Tensor
    value: tf.Tensor
    entropy: tf.Tensor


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


@gin.configurable(denylist=["time_step_spec", "action_spec", "progress"])
class ActorCriticAgent(tf_agent.TFAgent):
    """One gradient step on each `[B, T + 1]` rollout, with n-step advantages and an entropy term.

    Args:
        time_step_spec: A top-level `mask` or `action_mask` in the observation is respected.
        action_spec: Integers from 0 or reals, of any shape.
        progress: The share of the budget used, which drives the learning rate.
        hidden: Widths of the dense layers.
        lstm_size: Units of an LSTM after them, or 0 for none.
        encoder: A Keras network in place of the dense layers and any convolutions.
        learning_rate: Adam's, at the start; it falls linearly to `final_learning_rate`.
        discount: γ.
        trace_decay: λ; 1 gives plain n-step returns.
        entropy_weight: Factor of the policy's entropy.
        value_weight: Factor of the squared error of the standardised value.
        max_gradient_norm: Larger gradients are scaled down to this.
    """

    def __init__(
        self,
        time_step_spec: TimeStep,
        action_spec: Nest,
        progress: tf.Variable | float = 0.0,
        hidden: Sequence[int] = (64, 64),
        lstm_size: int = 0,
        encoder: Layer | None = None,
        learning_rate: float = 1e-3,
        final_learning_rate: float = 0.0,
        discount: float = 0.99,
        trace_decay: float = 1.0,
        entropy_weight: float = 0.01,
        value_weight: float = 0.5,
        max_gradient_norm: float = 0.5,
    ) -> None:
        tf.Module.__init__(self)
        require_non_negative(
            learning_rate=learning_rate,
            final_learning_rate=final_learning_rate,
            entropy_weight=entropy_weight,
            value_weight=value_weight,
            max_gradient_norm=max_gradient_norm,
        )
        specs: tuple[TimeStep, Nest] = as_specs(
            time_step_spec=time_step_spec, action_spec=action_spec
        )
        require(isinstance(specs[0], TimeStep), f"Expected env.time_step_spec(), not {specs[0]}.")
        self.network = ActorCriticNetwork(
            specs[0].observation, specs[1], hidden, lstm_size, encoder
        )
        self._targets = ValueTargets(discount, trace_decay)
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

    def _train(self, experience: Trajectory, weights: Nest = None) -> tf_agent.LossInfo:
        with tf.GradientTape() as tape:
            info = self._loss(experience, weights, training=True)
        tf.debugging.check_numerics(info.loss, "The actor-critic's loss is not finite")
        self._optimizer.minimise(tape, info.loss)
        self.network.features.observe_arrivals(experience.observation, experience.step_type)
        self.train_step_counter.assign_add(1)
        return info

    def _loss(
        self, experience: Trajectory, weights: Nest = None, training: bool = False
    ) -> tf_agent.LossInfo:
        state = tf.nest.map_structure(lambda x: x[:, 0], experience.policy_info)
        policy, values = self.network.unroll(experience.observation, experience.step_type, state)
        targets, advantages = self._targets(experience, values, update=training)
        valid = within_episode(experience.step_type)
        if weights is not None:  # `[B]` or `[B, T + 1]`.
            weights = weights[:, None] if weights.shape.rank == 1 else weights[:, :-1]

        def mean(term: tf.Tensor) -> tf.Tensor:
            return mean_over_valid(term if weights is None else weights * term, valid)

        losses = ActorCriticLosses(
            policy=-mean(policy.log_prob(experience.action)[:, :-1] * advantages),
            value=mean(tf.square(values[:, :-1] - targets)),
            entropy=mean(policy.entropy()[:, :-1]),
        )
        total = losses.policy + self._value_weight * losses.value
        return tf_agent.LossInfo(total - self._entropy_weight * losses.entropy, losses)


@gin.register
def actor_critic(time_step_spec: TimeStep, action_spec: Nest, progress: tf.Variable) -> Learner:
    agent = ActorCriticAgent(time_step_spec, action_spec, progress)
    return Learner(agent, agent.network)
