"""Pays for states that the agent has seldom been near, ever and in this episode."""

from collections.abc import Mapping, Sequence
from typing import Any

import gin
import tensorflow as tf

from scme_tf.common.errors import (
    require_between,
    require_counts,
    require_flags,
    require_non_negative,
)
from scme_tf.common.masks import ACHIEVED_GOAL, DESIRED_GOAL
from scme_tf.common.tensors import Nest, merge_time, size, split_time, squared_distance
from scme_tf.curiosity.base import Curiosity
from scme_tf.curiosity.frontier.bank import Bank, squared_distances
from scme_tf.curiosity.frontier.gate import Gate
from scme_tf.curiosity.frontier.schedule import HindsightSchedule, Schedule
from scme_tf.curiosity.rarity import Rarity
from scme_tf.curiosity.transitions import Transitions
from scme_tf.curiosity.visits import Trail, count_visits
from scme_tf.nn.networks import MLP, Encoder, Layer

DENSITY_WIDTH = 0.1  # Of its kernel, in mean squared steps.
LEAST_DENSITY = 1e-4
SAMPLE = 256  # Transitions that measure a step and update the gate.


@gin.configurable
class Frontier(Curiosity):
    """Pays (1 + 0.01 ρ) / (p^0.75 (1 + n)).

    p is the density of z' in recent experience, n the episode's visits to z', and ρ the `Rarity`
    of s'. z encodes the features that the agent can affect. It is learnt by predicting the next z
    from the action, with a contrastive bound on their mutual information (InfoNCE). Distances are
    measured in steps, so none has to be tuned to the task.

    Args:
        observation_spec: As for `Curiosity`, like `action_spec` and `**common`.
        latent_size: Dimensions of z.
        hidden: Widths of the encoder and of the predictor.
        memory_steps: How far back in the episode visits are counted; 0 for no counting.
        visit_width: Of the kernel that counts them, in mean squared steps.
        bank_size: States that the density is estimated from.
        horizon: They are a sample of about the last this many transitions that were learnt from.
        density_power: The exponent of p; 0 leaves it out.
        rarity_weight: The factor of ρ; 0 leaves it out.
        gated: Whether features that the agent cannot affect are left out. Pixels never are.
        least_weight: The default `weight` where a step costs nothing.
        fade: That weight is divided by 1 + this times the share of episodes that are rewarded.
        discount: The agent's γ, which sets the charge for a termination without reward.
        hindsight: For an agent that relabels goals. If the observation has them, the model sees
            the achieved goal alone, whatever is `ignored`, and follows a `HindsightSchedule`.
        learn_every: The model learns from one batch in this many transitions.
        encoder: A Keras network in place of the encoder's hidden layers.
    """

    episodic = True
    most_weight = 0.03  # Its bonus has a heavy tail.

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: Nest,
        *,
        latent_size: int = 32,
        hidden: Sequence[int] = (128,),
        memory_steps: int = 256,
        visit_width: float = 0.15,
        bank_size: int = 1024,
        horizon: int = 100_000,
        density_power: float = 0.75,
        rarity_weight: float = 0.01,
        gated: bool = True,
        least_weight: float = 0.0025,
        fade: float = 2.0,
        discount: float = 0.99,
        hindsight: bool = False,
        learn_every: int = 512,
        encoder: Layer | None = None,
        **common: Any,
    ) -> None:
        keys = observation_spec.keys() if isinstance(observation_spec, Mapping) else set()
        self._seeks_goals = hindsight and keys >= {ACHIEVED_GOAL, DESIRED_GOAL}
        if self._seeks_goals:
            common["ignored"] = sorted(keys - {ACHIEVED_GOAL})
        super().__init__(observation_spec, action_spec, **common)
        require_counts(latent_size=latent_size, horizon=horizon, learn_every=learn_every)
        require_counts(2, bank_size=bank_size)
        require_counts(0, memory_steps=memory_steps)
        require_non_negative(least_weight=least_weight, fade=fade)
        require_non_negative(density_power=density_power, rarity_weight=rarity_weight)
        require_between(1e-6, 1e6, visit_width=visit_width)
        require_between(0, 0.9999, discount=discount)
        require_flags(gated=gated, hindsight=hindsight)
        seen = self.observations
        numbers = seen.width - seen.pixels
        self.encoder = Encoder(seen.shapes, hidden, "relu", latent_size, encoder)
        self.predictor = MLP(hidden, "relu", latent_size)
        self.gate = Gate(numbers, self.actions.width) if gated and numbers else None
        self.rarity = Rarity(numbers, 0, horizon) if numbers and rarity_weight else None
        self.bank = Bank(self._specs[0], bank_size, latent_size, horizon)
        self.schedule = (
            HindsightSchedule(least_weight)
            if self._seeks_goals
            else Schedule(least_weight, self.most_weight, fade)
        )
        self._step_size = tf.Variable(1.0, trainable=False)  # The mean of |z' - z|².
        self._spacing = tf.Variable(0.0, trainable=False)  # Matters where steps are tiny.
        self._unlearnt = tf.Variable(float(learn_every), trainable=False)
        self._latent_size, self._memory_steps = latent_size, memory_steps
        self._visit_width = visit_width
        self.learn_every, self._discount = learn_every, discount
        self._density_power, self._rarity_weight = float(density_power), rarity_weight

    def embed(self, observations: Nest) -> tf.Tensor:
        """`[N, ...]` observations to `[N, D]` z."""
        parts = self.observations(observations)
        if self.gate:
            parts[-1] *= self.gate.values
        return self.encoder(parts)

    def observe(self, transitions: Transitions) -> None:
        super().observe(transitions)
        if self.rarity:
            self.rarity.update(self._numbers(transitions.next_observations), transitions.is_valid)

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        state, arrival = transitions.encode(self.embed)
        predicted = state + self.predictor(state, self.actions.vector(transitions.actions))
        valid = transitions.is_valid
        distances = squared_distances(predicted, tf.where(valid[:, None], arrival, 0.0))
        logits = tf.where(valid, -distances / 2, -1e9)
        matched = -squared_distance(predicted, arrival) / 2
        return {"contrast": tf.reduce_logsumexp(logits, 1) - matched}

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        arrivals = transitions.next_observations
        width = DENSITY_WIDTH * self._step_size + self._spacing
        density = self.bank.density(self.embed(arrivals), width)
        bonus = merge_time(transitions.novelty) / (density + LEAST_DENSITY) ** self._density_power
        if self.rarity is None:
            return bonus
        deviations = self.rarity.standardise(self._numbers(arrivals))
        deviations *= self.gate.values if self.gate else 1.0
        return bonus * (1 + self._rarity_weight * tf.reduce_sum(tf.square(deviations), 1))

    def initial_memory(self, batch_size: int | tf.Tensor) -> Trail:
        steps = [batch_size, self._memory_steps]
        return Trail(tf.zeros([*steps, self._latent_size]), tf.zeros(steps))

    def novelty(self, observation: Nest, is_first: tf.Tensor, memory: Nest) -> tuple[Nest, Nest]:
        latents = split_time(self.embed(merge_time(observation)), is_first)
        scales = tf.sqrt(self._visit_width * self._step_size / 8) * tf.ones_like(latents)
        visits, memory = count_visits(latents, scales, is_first, memory)
        return 1 / (1 + visits), memory

    def learn(self, transitions: Transitions) -> tf.Tensor:
        """Also measures anew whatever depends on the encoder."""
        loss = super().learn(transitions)
        sample = self._as_executed(transitions).sample(SAMPLE, self.random)
        if self.gate:
            state, arrival = sample.encode(self._numbers)
            self.gate.update(state, self.actions.vector(sample.actions), arrival)
        self.bank.refresh(transitions, self.embed, self.random)
        self._step_size.assign(tf.reduce_mean(squared_distance(*sample.encode(self.embed))) + 1e-8)
        self._spacing.assign(self.bank.spacing())
        self._unlearnt.assign(0.0)
        return loss

    def learn_if_due(self, transitions: Transitions) -> tf.Tensor:
        """Encoding the bank after each small batch from replay would take most of a run's time."""
        self.build()
        unlearnt = self._unlearnt.assign_add(tf.cast(size(transitions.is_valid, 0), tf.float32))
        is_due = unlearnt >= self.learn_every
        return tf.cond(is_due, lambda: self.learn(transitions), lambda: tf.zeros([]))

    def learn_and_pay(
        self, transitions: Transitions, task_reward: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        return self.learn_if_due(transitions), self.bonus(transitions, task_reward)

    def bonus(self, transitions: Transitions, task_reward: tf.Tensor | None = None) -> tf.Tensor:
        """A termination without reward forfeits the mean raw bonus of all later steps.

        Centring takes that mean off, which would make dying a way out of familiar states. With
        hindsight nothing is forfeited, as most terminations are goals, which often pay 0.
        """
        if task_reward is None or not tf.is_tensor(transitions.ended):
            return super().bonus(transitions, task_reward)
        self.schedule.update(transitions, task_reward)
        bonus, raw = super().bonus(transitions, task_reward), self.scaler.moments
        if self._seeks_goals:
            return bonus
        charge = self._weight() * raw.mean / raw.deviation / (1 - self._discount)
        died = transitions.valid & transitions.terminated & (task_reward <= 0)
        return bonus - tf.where(died, charge, 0.0)

    def state(self) -> list[tf.Variable]:
        return [*super().state(), *(self.gate.optimizer.state() if self.gate else ())]

    def _weight(self) -> tf.Tensor:
        return tf.where(self.scaler.weight < 0, self.schedule(), self.scaler.weight)

    def _numbers(self, observations: Nest) -> tf.Tensor:
        """`[N, D]` features other than pixels."""
        return self.observations(observations)[-1]
