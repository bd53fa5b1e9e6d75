"""Proximal policy optimisation (Schulman et al. 2017), trained in minibatches inside the graph."""

from collections.abc import Sequence
from typing import NamedTuple

import gin
import tensorflow as tf
from tf_agents.agents import tf_agent
from tf_agents.trajectories import TimeStep, Trajectory

from scme_tf.agents.actor import Learner
from scme_tf.agents.actor_critic_network import ActorCriticNetwork
from scme_tf.agents.memory_network import MemoryNetwork
from scme_tf.agents.on_policy_agent import ActorCriticLosses, OnPolicyAgent, step_weights
from scme_tf.common import tensors
from scme_tf.common.errors import require_counts, require_non_negative
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import Nest
from scme_tf.nn.networks import Layer


def clipped_objective(ratio: tf.Tensor, advantages: tf.Tensor, clip: float) -> tf.Tensor:
    """`[N]` min(r A, clip(r, 1 - ε, 1 + ε) A) (Eq. 7), or r A if ε is 0."""
    if not clip:
        return ratio * advantages
    return tf.minimum(ratio * advantages, tf.clip_by_value(ratio, 1 - clip, 1 + clip) * advantages)


class _Samples(NamedTuple):
    """`[N, ...]` steps of a rollout or, with an LSTM, its `[B, T, ...]` sequences.

    A pair that spans two episodes has the weight 0. `state` is that of each sequence's start.
    """

    observation: Nest
    action: tf.Tensor
    log_prob: tf.Tensor
    target: tf.Tensor
    advantage: tf.Tensor
    weight: tf.Tensor
    step_type: Nest = ()
    state: Nest = ()


@gin.configurable(denylist=["time_step_spec", "action_spec", "progress"])
class PPO(OnPolicyAgent):
    """Several epochs of the clipped loss on a `[B, T + 1]` rollout of the present policy.

    TF-Agents' own PPO treats a truncation as a termination, bootstraps GAE from the wrong step,
    and standardises the action mask along with the observation. None of that happens here.

    Args:
        time_step_spec: A top-level `mask` or `action_mask` in the observation is respected.
        action_spec: Integers from 0 or reals, of any shape.
        progress: The share of the budget used, which drives the learning rate.
        hidden: Widths of the dense layers.
        encoder: A Keras network in place of them and of any convolutions.
        learning_rate: Adam's, at the start; it falls linearly to `final_learning_rate`.
        discount: γ.
        trace_decay: GAE's λ.
        epochs: Passes over each rollout.
        batch_size: Steps in a minibatch.
        clip: How far the probability ratio may move from 1; 0 for no limit.
        entropy_weight: Factor of the policy's entropy.
        value_weight: Factor of the squared error of the standardised value.
        max_gradient_norm: Larger gradients are scaled down to this.
        lstm_size: Units of the LSTM of a `MemoryNetwork`, or 0 for none. With one, a minibatch
            holds whole sequences.
        bonus_discount: Gives the bonus of a `CuriousAgent` a value head with this discount. None
            sums it with the task's reward.
        bonus_is_episodic: Whether that head's return ends with the episode.
    """

    def __init__(
        self,
        time_step_spec: TimeStep,
        action_spec: Nest,
        progress: tf.Variable | float = 0.0,
        hidden: Sequence[int] = (64, 64),
        encoder: Layer | None = None,
        learning_rate: float = 1e-3,
        final_learning_rate: float = 0.0,
        discount: float = 0.99,
        trace_decay: float = 0.95,
        epochs: int = 10,
        batch_size: int = 256,
        clip: float = 0.2,
        entropy_weight: float = 0.01,
        value_weight: float = 0.5,
        max_gradient_norm: float = 0.5,
        lstm_size: int = 0,
        bonus_discount: float | None = None,
        bonus_is_episodic: bool = False,
    ) -> None:
        require_counts(epochs=epochs, batch_size=batch_size)
        require_non_negative(clip=clip)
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
            network_class=MemoryNetwork if lstm_size else ActorCriticNetwork,
            bonus_discount=bonus_discount,
            bonus_is_episodic=bonus_is_episodic,
        )
        self._random = RandomStream()
        self._epochs, self._batch_size, self._clip = epochs, batch_size, clip

    def _train(self, experience: Trajectory, weights: Nest = None) -> tf_agent.LossInfo:
        samples = self._samples(experience, weights, training=True)
        count = tensors.size(samples.weight, 0)
        wanted = self._batch_size
        if self.network.lstm is not None:
            wanted = -(-wanted // tensors.size(samples.weight, 1))
        batch_size = (min if isinstance(count + wanted, int) else tf.minimum)(wanted, count)
        order = tf.argsort(self._random.uniform([self._epochs, count]))
        batches = tf.reshape(order[:, : count - count % batch_size], [-1, batch_size])

        def update(index: tf.Tensor) -> tf.Tensor:
            minibatch = tf.nest.map_structure(lambda x: tf.gather(x, batches[index]), samples)
            with tf.GradientTape() as tape:
                loss = self._loss_of(minibatch).loss
            self._descend(tape, loss)
            return loss

        loss = tensors.repeat(tensors.size(batches, 0), update)
        self.network.features.observe_arrivals(experience.observation, experience.step_type)
        return tf_agent.LossInfo(loss, ())

    def _loss(
        self, experience: Trajectory, weights: Nest = None, training: bool = False
    ) -> tf_agent.LossInfo:
        """Of the whole rollout before any update, when every probability ratio is 1."""
        return self._loss_of(self._samples(experience, weights, training))

    def _samples(self, experience: Trajectory, weights: Nest, training: bool) -> _Samples:
        """What stays fixed over the epochs. Advantages are standardised over steps that count."""
        state = tf.nest.map_structure(lambda x: x[:, 0], experience.policy_info)
        policy, values = self.network.unroll(experience.observation, experience.step_type, state)
        targets, advantages = self._targets(experience, values, update=training)
        weights = step_weights(weights) * tf.cast(within_episode(experience.step_type), tf.float32)
        counts = weights != 0
        advantages -= tensors.mean_over_valid(advantages, counts)
        advantages /= tf.sqrt(tensors.mean_over_valid(tf.square(advantages), counts)) + 1e-8
        log_probs = tf.stop_gradient(policy.log_prob(experience.action))
        taken = tensors.time_slice((experience.observation, experience.action, log_probs), None, -1)
        if self.network.lstm is not None:
            return _Samples._make(
                (*taken, targets, advantages, weights, experience.step_type[:, :-1], state)
            )
        return _Samples(*tensors.merge_time((*taken, targets, advantages, weights)))

    def _loss_of(self, samples: _Samples) -> tf_agent.LossInfo:
        if self.network.lstm is None:
            policy, values = self.network.policy_and_value(samples.observation)
        else:
            policy, values = self.network.unroll(
                samples.observation, samples.step_type, samples.state
            )
        ratio = tf.exp(policy.log_prob(samples.action) - samples.log_prob)
        objective = clipped_objective(ratio, samples.advantage, self._clip)
        errors = tf.square(values - samples.target)
        errors = tf.reduce_sum(errors, -1) if self.separates_rewards else errors
        costs = (-objective, errors, -policy.entropy())
        policy_loss, value_loss, negentropy = (tf.reduce_mean(x * samples.weight) for x in costs)
        return self._total(ActorCriticLosses(policy_loss, value_loss, -negentropy))


@gin.register
def ppo(time_step_spec: TimeStep, action_spec: Nest, progress: tf.Variable) -> Learner:
    agent = PPO(time_step_spec, action_spec, progress)
    return Learner(agent, agent.network)
