"""Stochastic curiosity maximising exploration (Chien and Hsu)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import gin
import tensorflow as tf
from tensorflow_probability import distributions as tfd

from scme_tf.common.errors import require_counts, require_flags, require_non_negative
from scme_tf.common.tensors import Nest, size, squared_distance
from scme_tf.curiosity.base import Curiosity
from scme_tf.curiosity.networks import Decoder
from scme_tf.curiosity.transitions import Transitions
from scme_tf.nn.networks import MLP, Encoder, Layer


def gaussian(parameters: tf.Tensor) -> tfd.Normal:
    """`[N, 2D]` network outputs to `[N, D]` independent Gaussians."""
    mean, raw_scale = tf.split(parameters, 2, 1)
    return tfd.Normal(mean, tf.nn.softplus(raw_scale) + 1e-4)


def divergence(p: tfd.Normal, q: tfd.Normal) -> tf.Tensor:
    """`[N]` KL(p || q) between diagonal Gaussians."""
    return tf.reduce_sum(tfd.kl_divergence(p, q), 1)


class Latent(NamedTuple):
    """A `[N, D]` distribution and a reparameterised sample of it."""

    distribution: tfd.Normal
    sample: tf.Tensor


@gin.configurable
class SCME(Curiosity):
    """VAEs of states and actions, a density over the next latent state, and a critic.

    The loss is the two negative ELBOs + 0.2 KL(p(ẑ' | z, u) || q(z' | s')) - I(ẑ'; u), with
    no gradient stops. The bonus is |ẑ' - z'|², both sampled. Default sizes are the authors'.

    Args:
        observation_spec: As for `Curiosity`, like `action_spec` and `**common`.
        latent_size: Dimensions of z.
        action_latent_size: Dimensions of u.
        hidden: Widths of the state encoder; its decoder mirrors them.
        predictor_hidden: Widths of the curiosity network.
        critic_hidden: Widths of the information network.
        prediction_weight: Factor of the KL term.
        information_weight: Factor of -I.
        encoder: A Keras network in place of the state encoder's hidden layers.
        decoder: A Keras network in place of the state decoder.
        deconvolve: Decode images with transposed convolutions, instead of a dense layer.
    """

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: Nest,
        *,
        latent_size: int = 16,
        action_latent_size: int = 8,
        hidden: Sequence[int] = (128, 64),
        predictor_hidden: Sequence[int] = (24, 16),
        critic_hidden: Sequence[int] = (128, 128),
        prediction_weight: float = 0.2,
        information_weight: float = 1.0,
        encoder: Layer | None = None,
        decoder: Layer | None = None,
        deconvolve: bool = True,
        **common: Any,
    ) -> None:
        super().__init__(observation_spec, action_spec, **common)
        require_counts(latent_size=latent_size, action_latent_size=action_latent_size)
        require_flags(deconvolve=deconvolve)
        require_non_negative(
            prediction_weight=prediction_weight, information_weight=information_weight
        )
        states, actions = self.observations.shapes, self.actions.shapes
        self.state_encoder = Encoder(states, hidden, "tanh", 2 * latent_size, encoder)
        self.state_decoder = Decoder(states, hidden[::-1], "tanh", decoder, deconvolve)
        self.action_encoder = Encoder(actions, (16, 12), "tanh", 2 * action_latent_size)
        self.action_decoder = Decoder(actions, (16,), "tanh")
        self.predictor = MLP(predictor_hidden, "relu", 2 * latent_size)
        self.critic = MLP(critic_hidden, "relu", 1)
        self.loss_weights = {"prediction": prediction_weight, "information": -information_weight}
        self._noise_sizes = (latent_size, latent_size, action_latent_size, latent_size)
        self._log_partition = tf.Variable(0.0, trainable=False)

    def latents(self, transitions: Transitions) -> tuple[Latent, Latent, Latent]:
        """z' ~ q(z' | s'), u ~ q(u | a) and ẑ' ~ p(ẑ' | z, u), where z ~ q(z | s)."""
        # One draw for all four samples: each random op is slow to compile.
        noise = self.random.normal([size(transitions.is_valid, 0), sum(self._noise_sizes)])
        noises = iter(tf.split(noise, list(self._noise_sizes), 1))

        def sampled(parameters: tf.Tensor) -> Latent:
            density = gaussian(parameters)
            return Latent(density, density.loc + density.scale * next(noises))

        encoded = transitions.encode(lambda s: self.state_encoder(self.observations(s)))
        state, next_state = map(sampled, encoded)
        action = sampled(self.action_encoder(self.actions(transitions.actions)))
        return next_state, action, sampled(self.predictor(state.sample, action.sample))

    def information(self, predicted: tf.Tensor, action: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
        """`[N]` M(ẑ', u) - log mean exp M(shuffled), whose mean is the Donsker-Varadhan bound.

        A shuffle of n rows leaves each in place with probability 1/n. We give the matched pairs
        exactly that weight, and the rest to a random rotation. That keeps the bound below log n;
        without them it grows for ever and wrecks both VAEs. A batch without two valid rows to
        pair reuses the last batch's second term, and has no gradient.
        """
        rows = size(valid, 0)
        partner = (tf.range(rows) + 1 + self.random.integers([], tf.maximum(rows - 1, 1))) % rows
        paired = valid & tf.gather(valid, partner) & (partner != tf.range(rows))
        scores = self.critic(
            tf.concat([predicted, predicted], 0), tf.concat([action, tf.gather(action, partner)], 0)
        )[:, 0]
        count, pairs = (tf.reduce_sum(tf.cast(x, tf.float32)) for x in (valid, paired))
        in_place, moved = 1 / tf.maximum(count, 2.0), 1 - 1 / tf.maximum(count, 2.0)
        shares = [tf.where(valid, in_place / count, 0.0), tf.where(paired, moved / pairs, 0.0)]
        shuffled = tf.reduce_logsumexp(
            scores + tf.maximum(tf.math.log(tf.concat(shares, 0)), -1e30)
        )
        log_partition = tf.where(pairs > 0, shuffled, self._log_partition)
        self._log_partition.assign(log_partition)
        matched = scores[:rows]
        return tf.where(pairs > 0, matched, tf.stop_gradient(matched)) - log_partition

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        next_state, action, predicted = self.latents(transitions)
        prior = tfd.Normal(0.0, 1.0)
        state_fit = self.observations.log_prob(
            self.state_decoder(next_state.sample), transitions.next_observations
        )
        action_fit = self.actions.log_prob(self.action_decoder(action.sample), transitions.actions)
        return {
            "state_vae": divergence(next_state.distribution, prior) - state_fit,
            "action_vae": divergence(action.distribution, prior) - action_fit,
            "prediction": divergence(predicted.distribution, next_state.distribution),
            "information": self.information(predicted.sample, action.sample, transitions.is_valid),
        }

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        return squared_distance(*self.forecast(transitions))

    def forecast(self, transitions: Transitions) -> tuple[tf.Tensor, tf.Tensor]:
        next_state, _, predicted = self.latents(transitions)
        return predicted.sample, next_state.sample


@gin.configurable
class SCMEMI(SCME):
    """SCME whose bonus also has the mutual information: |ẑ' - z'|² + I."""

    @property
    def label(self) -> str:
        return "scme-mi"

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        next_state, action, predicted = self.latents(transitions)
        information = self.information(predicted.sample, action.sample, transitions.is_valid)
        return squared_distance(predicted.sample, next_state.sample) + information
