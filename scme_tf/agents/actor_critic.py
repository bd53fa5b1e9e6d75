"""The advantage actor-critic of Mnih et al. (2016), which TF-Agents lacks."""

from collections.abc import Sequence

import gin
import tensorflow as tf
from tf_agents.agents import tf_agent
from tf_agents.trajectories import TimeStep, Trajectory

from scme_tf.agents.actor import Learner
from scme_tf.agents.on_policy_agent import ActorCriticLosses, OnPolicyAgent, step_weights
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import Nest, mean_over_valid
from scme_tf.nn.networks import Layer


@gin.configurable(denylist=["time_step_spec", "action_spec", "progress"])
class ActorCriticAgent(OnPolicyAgent):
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
        deviation_speed: Factor of the learning rate for the log deviation of continuous actions.
            At 1, a run has too few updates to halve the deviation.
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
        deviation_speed: float = 10.0,
    ) -> None:
        super().__init__(
            time_step_spec,
            action_spec,
            progress,
            hidden=hidden,
            lstm_size=lstm_size,
            encoder=encoder,
            learning_rate=learning_rate,
            final_learning_rate=final_learning_rate,
            discount=discount,
            trace_decay=trace_decay,
            entropy_weight=entropy_weight,
            value_weight=value_weight,
            max_gradient_norm=max_gradient_norm,
            deviation_speed=deviation_speed,
        )

    def _train(self, experience: Trajectory, weights: Nest = None) -> tf_agent.LossInfo:
        with tf.GradientTape() as tape:
            info = self._loss(experience, weights, training=True)
        self._descend(tape, info.loss)
        self.network.features.observe_arrivals(experience.observation, experience.step_type)
        return info

    def _loss(
        self, experience: Trajectory, weights: Nest = None, training: bool = False
    ) -> tf_agent.LossInfo:
        state = tf.nest.map_structure(lambda x: x[:, 0], experience.policy_info)
        policy, values = self.network.unroll(experience.observation, experience.step_type, state)
        targets, advantages = self._targets(experience, values, update=training)
        valid = within_episode(experience.step_type)

        def mean(term: tf.Tensor) -> tf.Tensor:
            return mean_over_valid(step_weights(weights) * term, valid)

        losses = ActorCriticLosses(
            policy=-mean(policy.log_prob(experience.action)[:, :-1] * advantages),
            value=mean(tf.square(values[:, :-1] - targets)),
            entropy=mean(policy.entropy()[:, :-1]),
        )
        return self._total(losses)


@gin.register
def actor_critic(time_step_spec: TimeStep, action_spec: Nest, progress: tf.Variable) -> Learner:
    agent = ActorCriticAgent(time_step_spec, action_spec, progress)
    return Learner(agent, agent.network)
