"""SCME's latent model, repaired, with a bonus for rare states that are new to the episode."""

from collections.abc import Sequence
from typing import Any

import gin
import tensorflow as tf
from tensorflow_probability import distributions as tfd

from scme_tf.common.errors import require_counts, require_non_negative
from scme_tf.common.moments import RunningMoments
from scme_tf.common.tensors import Nest, merge_time, size, split_time
from scme_tf.curiosity.base import Curiosity
from scme_tf.curiosity.networks import Decoder, Encoder, Layer
from scme_tf.curiosity.scme import divergence, gaussian
from scme_tf.curiosity.transitions import Transitions
from scme_tf.curiosity.visits import Trail, count_visits

DEFAULT_WEIGHT = 0.02
_MIN_VARIANCE = 1e-4  # A feature counts as no rarer than once in 10,000 steps.


def _squared_norm(parts: Sequence[tf.Tensor]) -> tf.Tensor:
    return tf.add_n([tf.reduce_sum(tf.square(x), list(range(1, x.shape.rank))) for x in parts])


@gin.configurable
class SCMEPlus(Curiosity):
    """Pays rarity(s') / (1 + the episode's visits to z').

    SCME's state VAE must reconstruct s, noise and all. Here the decoder predicts s' from a sample
    of z and the action instead, so z keeps only what has consequences, and noise does not make
    a state new. Rarity is the squared norm of the standardised s': a feature that is on with
    probability p adds about 1 / p.

    Args:
        observation_spec: As for `Curiosity`, like `action_spec` and `**common`. The default
            `weight` is 0.02.
        latent_size: Dimensions of z.
        hidden: Widths of the encoder; the decoder mirrors them.
        bottleneck: Factor of KL(q(z | s) || N(0, I)). More merges more states.
        memory_steps: How far back in the episode visits are counted; 0 for no counting.
        rarity_power: Exponent of the rarity; 0 leaves it out.
        horizon: Rarity is judged against about this many recent transitions.
        encoder: A Keras network in place of the encoder's hidden layers.
    """

    episodic = True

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
        if "weight" not in gin.get_bindings(Curiosity):
            common.setdefault("weight", DEFAULT_WEIGHT)
        super().__init__(observation_spec, action_spec, **common)
        require_counts(latent_size=latent_size, horizon=horizon)
        require_counts(0, memory_steps=memory_steps)
        require_non_negative(bottleneck=bottleneck, rarity_power=rarity_power)
        shapes = self.observations.shapes
        self.state_encoder = Encoder(shapes, hidden, "relu", 2 * latent_size, encoder)
        self.state_decoder = Decoder(shapes, hidden[::-1], deconvolve=False)
        self.loss_weights = {"bottleneck": bottleneck}
        self._moments = [RunningMoments(shape, horizon) for shape in shapes]
        self._latent_size, self._memory_steps = latent_size, memory_steps
        self._rarity_power = float(rarity_power)

    @property
    def label(self) -> str:
        return "scme-plus"

    def observe(self, transitions: Transitions) -> None:
        super().observe(transitions)
        parts = self.observations(transitions.next_observations)
        for moments, part in zip(self._moments, parts, strict=True):
            moments.update(part, transitions.is_valid)

    def posterior(self, observation: Nest) -> tfd.Normal:
        """q(z | s) of `[N, ...]` observations."""
        return gaussian(self.state_encoder(self.observations(observation)))

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        state = self.posterior(transitions.observations)
        noise = self.random.normal([size(state.loc, 0), self._latent_size])
        action = self.actions.vector(transitions.actions)
        predicted = self.state_decoder(state.loc + state.scale * noise, action)
        actual = [tf.clip_by_value(x, -5, 5) for x in self._standardised(transitions)]
        return {
            "prediction": 0.5 * _squared_norm([*map(tf.subtract, predicted, actual)]),
            "bottleneck": divergence(state, tfd.Normal(0.0, 1.0)),
        }

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        rarity = _squared_norm(self._standardised(transitions))
        return rarity**self._rarity_power * merge_time(transitions.novelty)

    def initial_memory(self, batch_size: int | tf.Tensor) -> Trail:
        steps = [batch_size, self._memory_steps]
        return Trail(tf.zeros([*steps, self._latent_size]), tf.zeros(steps))

    def novelty(self, observation: Nest, is_first: tf.Tensor, memory: Nest) -> tuple[Nest, Nest]:
        state = self.posterior(merge_time(observation))
        means, scales = (split_time(x, is_first) for x in (state.loc, state.scale))
        visits, memory = count_visits(means, scales, is_first, memory)
        return 1 / (1 + visits), memory

    def _standardised(self, transitions: Transitions) -> list[tf.Tensor]:
        """The parts of s', in deviations from their running means."""
        pairs = zip(self.observations(transitions.next_observations), self._moments, strict=True)
        return [(x - m.mean) * tf.math.rsqrt(m.variance + _MIN_VARIANCE) for x, m in pairs]
