"""TF-Agents' PPO, trained in minibatches inside the graph."""

from collections.abc import Sequence

import gin
import tensorflow as tf
from absl import logging
from tf_agents.agents import tf_agent
from tf_agents.agents.ppo import ppo_clip_agent
from tf_agents.specs import tensor_spec
from tf_agents.trajectories import TimeStep, Trajectory

from scme_tf.agents.actor import Learner
from scme_tf.agents.actor_critic_network import ActorCriticNetwork
from scme_tf.agents.advantages import ValueTargets
from scme_tf.agents.function_network import FunctionNetwork
from scme_tf.agents.schedules import linear
from scme_tf.common import tensors
from scme_tf.common.errors import require_counts, require_non_negative
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import Nest
from scme_tf.nn.networks import Layer
from scme_tf.nn.optimisation import Adam

# The stock agent warns about our optimiser, which only our own `_train` uses.
logging.get_absl_logger().addFilter(lambda record: "non-TF2 optimizer" not in str(record.msg))


@gin.configurable(denylist=["time_step_spec", "action_spec", "progress"])
class PPO(ppo_clip_agent.PPOClipAgent):
    """The stock agent's policies and loss, with its handling of a rollout replaced.

    The stock code treats a time-out as a true ending, bootstraps GAE from the wrong step, and
    standardises the action mask along with the observation. None of that happens here.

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
        clip: How far the probability ratio may move from 1.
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
    ) -> None:
        require_counts(epochs=epochs, batch_size=batch_size)
        require_non_negative(
            learning_rate=learning_rate,
            final_learning_rate=final_learning_rate,
            clip=clip,
            entropy_weight=entropy_weight,
            value_weight=value_weight,
            max_gradient_norm=max_gradient_norm,
        )
        time_step_spec, action_spec = tensor_spec.from_spec((time_step_spec, action_spec))
        spec = time_step_spec.observation
        shared = ActorCriticNetwork(spec, action_spec, hidden, encoder=encoder)
        rate = linear(learning_rate, final_learning_rate, progress)
        super().__init__(
            time_step_spec,
            action_spec,
            Adam(shared.trainable_variables, rate, max_gradient_norm, epsilon=1e-5),
            actor_net=FunctionNetwork(lambda seen: shared.step(seen, {})[0], spec),
            value_net=FunctionNetwork(lambda seen: shared.policy_and_value(seen)[1], spec),
            importance_ratio_clipping=clip,
            entropy_regularization=entropy_weight,
            value_pred_loss_coef=value_weight,
            normalize_observations=False,
            normalize_rewards=False,
            aggregate_losses_across_replicas=False,
            train_step_counter=tf.Variable(0, dtype=tf.int64, trainable=False),
        )
        self.network = shared
        self._targets = ValueTargets(discount, trace_decay)
        self._random = RandomStream()
        self._epochs, self._batch_size = epochs, batch_size

    def _train(self, experience: Trajectory, weights: Nest = None) -> tf_agent.LossInfo:
        """Trains on a `[B, T + 1]` rollout that the present weights collected."""
        policy, values = self.network.unroll(experience.observation, experience.step_type, {})
        targets, advantages = self._targets(experience, values)
        valid = within_episode(experience.step_type)
        advantages -= tensors.mean_over_valid(advantages, valid)
        advantages /= tf.sqrt(tensors.mean_over_valid(tf.square(advantages), valid)) + 1e-8
        e = experience
        steps = TimeStep(e.step_type, e.reward, e.discount, e.observation)
        taken = tensors.time_slice((steps, e.action, policy.log_prob(e.action)), None, -1)
        rows = tensors.merge_time((*taken, targets, advantages, tf.cast(valid, tf.float32)))

        count = valid.shape.num_elements()
        batch_size = min(self._batch_size, count)
        order = tf.argsort(self._random.uniform([self._epochs, count]))
        batches = tf.reshape(order[:, : count - count % batch_size], [-1, batch_size])

        def update(index: tf.Tensor) -> tf.Tensor:
            return self._update(
                *tf.nest.map_structure(lambda x: tf.gather(x, batches[index]), rows)
            )

        loss = tensors.repeat(batches.shape[0], update)
        self.network.features.observe_arrivals(experience.observation, experience.step_type)
        return tf_agent.LossInfo(loss, ())

    def _update(self, *minibatch: Nest) -> tf.Tensor:
        """The terms of `get_loss`, which would run a shared encoder once for each head."""
        steps, actions, old_log_probs, targets, advantages, valid = minibatch
        with tf.GradientTape() as tape:
            policy, values = self.network.policy_and_value(steps.observation)
            loss = self.policy_gradient_loss(
                steps, actions, old_log_probs, advantages, policy, valid
            )
            loss += self.entropy_regularization_loss(steps, policy.entropy(), valid)
            loss += self._value_pred_loss_coef * tf.reduce_mean(valid * tf.square(values - targets))
        self._optimizer.minimise(tape, loss)
        self.train_step_counter.assign_add(1)
        return loss


@gin.register
def ppo(time_step_spec: TimeStep, action_spec: Nest, progress: tf.Variable) -> Learner:
    agent = PPO(time_step_spec, action_spec, progress)
    return Learner(agent, agent.network)
