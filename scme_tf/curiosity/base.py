"""The interface of a curiosity method, and everything that the methods share."""

import abc
from collections.abc import Sequence
from typing import Any

import gin
import tensorflow as tf

from scme_tf.common import tensors
from scme_tf.common.errors import require, require_counts, require_non_negative
from scme_tf.common.masks import DESIRED_GOAL, without_mask
from scme_tf.common.randomness import RandomStream
from scme_tf.common.tensors import Nest
from scme_tf.curiosity.scaling import BonusScaler
from scme_tf.curiosity.transitions import Transitions
from scme_tf.nn.features import Features
from scme_tf.nn.moments import RunningMoments
from scme_tf.nn.networks import Layer
from scme_tf.nn.optimisation import Adam
from scme_tf.nn.regularisers import Regularisers


@gin.configurable
class Curiosity(tf.Module, abc.ABC):
    """A model that learns from transitions and pays a bonus for them.

    A method implements `raw_bonus`, and `losses` to fit a model or `observe` to keep counts.
    One whose bonus depends on the episode so far also sets `episodic` and implements
    `initial_memory` and `novelty`.

    Args:
        observation_spec: Array or tensor specs. A top-level `mask` or `action_mask` is ignored.
        action_spec: Array or tensor specs.
        weight: Standard deviation of the bonus, in units of the task's reward. None gives half
            the recent mean size of that reward, kept between 0.005 and `most_weight`.
        learning_rate: Of the model's own Adam optimiser.
        batch_size: Longer sequences are learnt in pieces of about this many transitions.
        ignored: Keys of the observation that the model does not see. A new goal is no new state.

    Attributes:
        observations: Encodes observations, and gives their likelihood.
        actions: The same for actions.
        random: The source of every random draw.
        most_weight: The limit of a weight that follows the reward.
        learn_every: Transitions that `CuriosityWrapper` gathers for an update.
        loss_weights: Factor of each term of `losses`; 1 where none is given.
        bonus_term: The term of `losses` that equals `raw_bonus`, if the method scores a
            transition just before learning from it. That saves a second pass.
        pays_first: Whether a whole batch is scored before the model learns from it.
    """

    episodic = False
    bonus_term: str | None = None
    pays_first = False
    most_weight = 0.3
    learn_every = 64

    def __init_subclass__(cls) -> None:
        # gin would record an inherited signature's defaults under the subclass's name, where
        # they would override the base class's bindings when a run is repeated.
        def inherited_init(self: Curiosity, *arguments: Any, **options: Any) -> None:
            super(cls, self).__init__(*arguments, **options)

        if "__init__" not in vars(cls):
            cls.__init__ = inherited_init  # type: ignore[method-assign]

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: Nest,
        weight: float | None = None,
        learning_rate: float = 1e-3,
        batch_size: int = 256,
        ignored: Sequence[str] = (DESIRED_GOAL, "mission"),
    ) -> None:
        super().__init__()
        require_non_negative(learning_rate=learning_rate)
        require_counts(batch_size=batch_size)
        require(
            isinstance(ignored, list | tuple), f"ignored must be a list of keys, not {ignored!r}."
        )
        self._specs = tensors.as_specs(observation_spec=observation_spec, action_spec=action_spec)
        self.observations = Features(observation_spec, ignored)
        self.actions = Features(action_spec)
        self.random = RandomStream()
        self.scaler = BonusScaler(weight)
        self.loss_weights: dict[str, float] = {}
        self._learning_rate = learning_rate
        self._batch_size = batch_size
        self._sizes = RunningMoments([3], horizon=5_000)  # Score, |score| and |task reward|.
        self._sizes.mean.assign([0.0, 0.0, 1.0])  # For `weight`, until the first reward is seen.
        self._loss_names: tuple[str, ...] = ()
        self._is_built = False
        self._holders: dict[str, str] = {}

    # What a method defines.

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        """Each term of the model's loss, `[N]`, before `loss_weights`."""
        return {}

    @abc.abstractmethod
    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        """`[N]` bonus, in any unit."""

    def observe(self, transitions: Transitions) -> None:
        """Updates running statistics, before each gradient step."""
        self.observations.observe(transitions.next_observations, transitions.is_valid)
        self.actions.observe(transitions.actions, transitions.is_valid)

    def forecast(self, transitions: Transitions) -> tuple[tf.Tensor, tf.Tensor] | None:
        """`[N, D]` predicted and actual next latents, if the method has a forward model."""
        return None

    def initial_memory(self, batch_size: int | tf.Tensor) -> Nest:
        """`[B, ...]` memory of episodes that have not begun."""
        return ()

    def novelty(self, observation: Nest, is_first: tf.Tensor, memory: Nest) -> tuple[Nest, Nest]:
        """The episodic part of the bonus, computed once while collecting.

        Args:
            observation: `[B, T, ...]`, each seen for the first time and in order.
            is_first: `[B, T]`, true where an episode starts.
            memory: From `initial_memory` or the call before.

        Returns:
            `[B, T]` non-negative novelty of each observation in its episode, and the new memory.
        """
        return (), memory

    @property
    def novelty_spec(self) -> Nest:
        """Of one step's `novelty`."""
        return tf.TensorSpec([], tf.float32, "novelty") if self.episodic else ()

    @property
    def label(self) -> str:
        """The method's name in results."""
        return type(self).__name__.lower()

    # What users and the wrappers call.

    @property
    def weight(self) -> float:
        """The bonus's standard deviation. It can be changed at any time, to fade the bonus out."""
        return float(self._weight().numpy())

    @weight.setter
    def weight(self, value: float | None) -> None:
        self.scaler.set_weight(value)

    def learn(self, transitions: Transitions) -> tf.Tensor:
        """Trains the model with one pass over the transitions; returns the mean loss."""
        return self._learn(transitions)[0]

    def learn_if_due(self, transitions: Transitions) -> tf.Tensor:
        """`learn` from one of an agent's batches. A method whose update is costly may skip some."""
        return self.learn(transitions)

    def bonus(self, transitions: Transitions, task_reward: tf.Tensor | None = None) -> tf.Tensor:
        """`[B, T]` scaled bonus.

        Give the `[B, T]` `task_reward` when paying the bonus: only then do the running scale
        and the logged sizes take these transitions in.
        """
        self.build()
        return self._scale(self.raw_bonus(self._as_executed(transitions)), transitions, task_reward)

    def learn_and_pay(
        self, transitions: Transitions, task_reward: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The results of `learn` and of `bonus`, which comes second unless it `pays_first`."""
        if self.pays_first:
            bonus = self.bonus(transitions, task_reward)
            return self.learn(transitions), bonus
        loss, term = self._learn(transitions)
        if self.bonus_term is None:
            return loss, self.bonus(transitions, task_reward)
        return loss, self._scale(tensors.merge_time(term), transitions, task_reward)

    def metrics(self) -> dict[str, tf.Tensor]:
        """The latest loss terms, and the recent size of the bonus beside the task's reward."""
        self.build()
        mean, size, reward = tf.unstack(self._sizes.mean)
        weight = self._weight()
        terms = {f"loss/{name}": self.latest_losses[i] for i, name in enumerate(self._loss_names)}
        return terms | {
            "bonus/raw_mean": tf.identity(self.scaler.moments.mean),
            "bonus/raw_deviation": self.scaler.moments.deviation,
            "bonus/weight": weight,
            "bonus/scaled_mean": weight * mean,
            "bonus/scaled_size": weight * size,
            "bonus/task_reward_size": reward,
            "bonus/relative_size": tf.math.divide_no_nan(weight * size, reward),
        }

    def claim(self, holder: str, trains: bool, pays: bool) -> None:
        """Refuses to let a wrapper and an agent both pay the bonus, or both train the model."""
        jobs = ["pay the bonus"] * pays + ["train the model"] * trains
        for job in jobs:
            require(
                self._holders.get(job, holder) == holder,
                f"Both CuriosityWrapper and CuriousAgent would {job}. Use one of them, or pair "
                "CuriosityWrapper(..., train=False) with CuriousAgent(..., pay_bonus=False).",
            )
        self._holders.update(dict.fromkeys(jobs, holder))

    def check_specs(self, observation_spec: Nest, action_spec: Nest) -> None:
        """Refuses an agent or environment that the model was not built for."""

        def layout(observation: Nest, action: Nest) -> list[tuple]:
            return [tuple(s.shape) for s in tf.nest.flatten([without_mask(observation), action])]

        ours, theirs = layout(*self._specs), layout(observation_spec, action_spec)
        require(
            ours == theirs,
            f"{type(self).__name__} was built for observations and actions of shapes {ours}, "
            f"but is used with {theirs}.",
        )

    def build(self) -> None:
        """Creates every variable, by one pass over an example, so that tracing creates none."""
        if self._is_built:
            return
        require(tf.executing_eagerly(), "Call build() before using a model inside tf.function.")
        observation = tensors.lowest_values(self._specs[0], [1, 2])
        action = tensors.lowest_values(self._specs[1], [1, 1])
        valid = tf.ones([1, 1], tf.bool)
        arrival = tensors.time_slice(observation, 1)
        novelty, _ = self.novelty(arrival, valid, self.initial_memory(1))
        example = Transitions(observation, action, valid, novelty)
        with tf.GradientTape(persistent=True) as tape:
            losses = self.losses(example)

        def is_trained(layer: Layer) -> bool:
            if not (losses and layer.trainable_weights):
                return bool(losses)
            gradients = tape.gradient(list(losses.values()), layer.trainable_weights)
            return any(gradient is not None for gradient in gradients)

        self._regularisers = Regularisers(self, is_trained)
        for name, values in {**losses, "raw_bonus": self.raw_bonus(example)}.items():
            require(values.shape == [1], f"{name} must have one value per transition, [N].")
        require(
            self.bonus_term in (None, *losses),
            f"bonus_term is {self.bonus_term!r}, but the terms of losses are {list(losses)}.",
        )
        self.latest_losses = tf.Variable(tf.zeros(len(losses)), trainable=False)
        self._optimizer = Adam(self.trainable_variables, self._learning_rate)
        self._loss_names, self._is_built = tuple(losses), True

    def state(self) -> list[tf.Variable]:
        """Every variable that learning or paying may change, the optimiser's included."""
        self.build()
        return [*self.variables, *self._optimizer.state()]

    def _as_executed(self, transitions: Transitions) -> Transitions:
        """A Gaussian policy's action may lie out of bounds; the environment got it clipped."""

        def clip(action: tf.Tensor, spec: tf.TensorSpec) -> tf.Tensor:
            if not (spec.dtype.is_floating and hasattr(spec, "minimum")):
                return action
            return tf.clip_by_value(action, spec.minimum, spec.maximum)

        pairs = zip(*map(tf.nest.flatten, (transitions.action, self._specs[1])), strict=True)
        actions = [clip(action, spec) for action, spec in pairs]
        return transitions._replace(action=tf.nest.pack_sequence_as(transitions.action, actions))

    def _weight(self) -> tf.Tensor:
        return self.scaler.weight_for(self._sizes.mean[2], self.most_weight)

    def _scale(
        self, raw: tf.Tensor, transitions: Transitions, task_reward: tf.Tensor | None
    ) -> tf.Tensor:
        raw, valid = tf.stop_gradient(raw), transitions.is_valid
        if task_reward is not None:
            self.scaler.update(raw, valid)
        scores = self.scaler(raw, valid)
        if task_reward is not None:
            sizes = [scores, tf.abs(scores), tf.abs(tensors.merge_time(task_reward))]
            self._sizes.update(tf.stack(sizes, 1), valid)
        return tensors.split_time(self._weight() * scores, transitions.valid)

    def _learn(self, transitions: Transitions) -> tuple[tf.Tensor, tf.Tensor]:
        """The mean loss, and `[B, T]` values of the `bonus_term`, or zeros."""
        self.build()
        transitions = self._as_executed(transitions)
        batch, total = tensors.size(transitions.valid, 0), tensors.size(transitions.valid, 1)
        length = (self._batch_size + batch - 1) // batch
        if isinstance(total + length, int) and total <= length:
            return self._step(transitions)
        losses, terms = tf.map_fn(
            lambda start: self._step(transitions.window(start, length)),
            tf.range(0, total, length),
            fn_output_signature=(tf.float32, tf.float32),
            parallel_iterations=1,
        )
        terms = tf.reshape(tensors.swap_batch_and_time(terms), [batch, -1])
        return tf.reduce_mean(losses), terms[:, :total]

    def _step(self, transitions: Transitions) -> tuple[tf.Tensor, tf.Tensor]:
        self.observe(transitions)
        no_term = tf.zeros_like(transitions.valid, tf.float32)
        if not self._loss_names:
            return tf.zeros([]), no_term
        with tf.GradientTape() as tape:
            losses = self.losses(transitions)
            valid = transitions.is_valid
            means = tf.stack([tensors.mean_over_valid(losses[n], valid) for n in self._loss_names])
            weights = [float(self.loss_weights.get(name, 1)) for name in self._loss_names]
            total = sum(self._regularisers.losses(), tf.reduce_sum(means * weights))
        self._optimizer.minimise(tape, total)
        self.latest_losses.assign(means)
        if self.bonus_term is None:
            return total, no_term
        return total, tensors.split_time(losses[self.bonus_term], transitions.valid)
