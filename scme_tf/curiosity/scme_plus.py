"""SCME's latent model, repaired, with a bonus for rare states that are new to the episode."""

from collections.abc import Sequence
from typing import Any

import gin
import tensorflow as tf
from tensorflow_probability import distributions as tfd

from scme_tf.common.errors import require_counts, require_non_negative
from scme_tf.common.tensors import Nest, merge_time, size, split_time, squared_distance
from scme_tf.curiosity.base import Curiosity
from scme_tf.curiosity.rarity import Rarity
from scme_tf.curiosity.scme import divergence, gaussian
from scme_tf.curiosity.transitions import Transitions
from scme_tf.curiosity.visits import Trail, count_visits
from scme_tf.nn.networks import MLP, Encoder, Layer


@gin.configurable
class SCMEPlus(Curiosity):
    """Pays rarity(s') / (1 + the episode's visits to z').

    SCME's state VAE must reconstruct s, noise and all. Here the decoder predicts s' from a sample
    of z and the action instead, so z keeps only what has consequences, and noise does not make
    a state new.

    Args:
        observation_spec: As for `Curiosity`, like `action_spec` and `**common`.
        latent_size: Dimensions of z.
        hidden: Widths of the encoder; the decoder mirrors them.
        bottleneck: Factor of KL(q(z | s) || N(0, I)), times the root of the encoded
            observation's width. More merges more states.
        memory_steps: How far back in the episode visits are counted; 0 for no counting.
        rarity_power: Exponent of the rarity; 0 leaves it out.
        horizon: As for `Rarity`.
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
        bottleneck: float = 0.03,
        memory_steps: int = 256,
        rarity_power: float = 1.0,
        horizon: int = 100_000,
        encoder: Layer | None = None,
        **common: Any,
    ) -> None:
        super().__init__(observation_spec, action_spec, **common)
        require_counts(latent_size=latent_size, horizon=horizon)
        require_counts(0, memory_steps=memory_steps)
        require_non_negative(bottleneck=bottleneck, rarity_power=rarity_power)
        shapes, width = self.observations.shapes, self.observations.width
        self.state_encoder = Encoder(shapes, hidden, "relu", 2 * latent_size, encoder)
        self.state_decoder = MLP(hidden[::-1], "relu", width)
        self.loss_weights = {"bottleneck": bottleneck * width**0.5}
        self.rarity = Rarity(width, self.observations.pixels, horizon)
        self._latent_size, self._memory_steps = latent_size, memory_steps
        self._rarity_power = float(rarity_power)

    @property
    def label(self) -> str:
        return "scme-plus"

    def observe(self, transitions: Transitions) -> None:
        super().observe(transitions)
        self.rarity.update(self._arrivals(transitions), transitions.is_valid)

    def posterior(self, observation: Nest) -> tfd.Normal:
        """q(z | s) of `[N, ...]` observations."""
        return gaussian(self.state_encoder(self.observations(observation)))

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        state = self.posterior(transitions.observations)
        noise = self.random.normal([size(state.loc, 0), self._latent_size])
        action = self.actions.vector(transitions.actions)
        predicted = self.state_decoder(state.loc + state.scale * noise, action)
        actual = tf.clip_by_value(self.rarity.standardise(self._arrivals(transitions)), -5.0, 5.0)
        return {
            "prediction": 0.5 * squared_distance(predicted, actual),
            "bottleneck": divergence(state, tfd.Normal(0.0, 1.0)),
        }

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        rarity = self.rarity(self._arrivals(transitions))
        return rarity**self._rarity_power * merge_time(transitions.novelty)

    def initial_memory(self, batch_size: int | tf.Tensor) -> Trail:
        steps = [batch_size, self._memory_steps]
        return Trail(tf.zeros([*steps, self._latent_size]), tf.zeros(steps))

    def novelty(self, observation: Nest, is_first: tf.Tensor, memory: Nest) -> tuple[Nest, Nest]:
        state = self.posterior(merge_time(observation))
        means, scales = (split_time(x, is_first) for x in (state.loc, state.scale))
        visits, memory = count_visits(means, scales, is_first, memory)
        return 1 / (1 + visits), memory

    def _arrivals(self, transitions: Transitions) -> tf.Tensor:
        """`[N, D]` vectors of s'."""
        return self.observations.vector(transitions.next_observations)
