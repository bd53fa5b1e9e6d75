"""Variational information maximising exploration (Houthooft et al. 2016)."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import gin
import tensorflow as tf
from tensorflow_probability import distributions as tfd

from scme_tf.common.errors import require_between, require_counts
from scme_tf.common.tensors import Nest, size
from scme_tf.curiosity.base import Curiosity
from scme_tf.curiosity.transitions import Transitions
from scme_tf.nn.networks import Encoder, Layer, require_widths


class Pass(NamedTuple):
    """What a `BayesianDense` layer saw and drew for N rows."""

    squared_inputs: tf.Tensor  # [N, I + 1]
    weight_variance: tf.Tensor  # [I + 1, O]
    noise: tf.Tensor  # [N, O]
    variance: tf.Tensor  # [N, O]
    outputs: tf.Tensor  # [N, O]

    def information_gain(self, gradient: tf.Tensor) -> tf.Tensor:
        """`[N]` ½ ∇ᵀH⁻¹∇ over the layer's μ and ρ, from the `[N, O]` gradient at its outputs.

        H is the diagonal Hessian of the KL divergence from the present posterior: 1/σ² for μ
        and 2 (dσ/dρ)²/σ² for ρ. A weight's gradient is a product of one input and one output
        term, so the sum over weights is a matrix product, with no per-example gradients.
        """
        through_means = self.variance
        fourth_powers = tf.square(self.squared_inputs) @ tf.square(self.weight_variance)
        through_scales = 0.5 * tf.square(self.noise) * fourth_powers / self.variance
        return 0.5 * tf.reduce_sum(tf.square(gradient) * (through_means + through_scales), 1)


class BayesianDense(tf.Module):
    """A Bayes-by-backprop layer: Gaussian weights with σ = softplus(ρ). The last row is the bias.

    Each row of a batch gets weights of its own, by local reparameterisation (Kingma et al. 2015).
    """

    def __init__(self, inputs: int, outputs: int, initial_scale: float = 0.05) -> None:
        super().__init__()
        shape = [inputs + 1, outputs]
        self.mean = tf.Variable(tf.keras.initializers.GlorotUniform()(shape))
        self.rho = tf.Variable(tf.fill(shape, math.log(math.expm1(initial_scale))))

    def posterior(self) -> tfd.Normal:
        return tfd.Normal(tf.identity(self.mean), tf.nn.softplus(self.rho))

    def __call__(self, inputs: tf.Tensor, noise: tf.Tensor) -> Pass:
        """Samples `[N, O]` outputs for `[N, I]` inputs with `[N, O]` standard normal noise."""
        inputs = tf.pad(inputs, [[0, 0], [0, 1]], constant_values=1.0)
        squared_inputs, weight_variance = tf.square(inputs), tf.square(self.posterior().scale)
        variance = squared_inputs @ weight_variance + 1e-12
        outputs = inputs @ self.mean + tf.sqrt(variance) * noise
        return Pass(squared_inputs, weight_variance, noise, variance, outputs)


@gin.configurable
class VIME(Curiosity):
    """Pays for how much a transition would change the posterior of a Bayesian dynamics model.

    The change is the KL divergence after one second-order step with a diagonal Hessian. The step
    size only multiplies the bonus, which scaling undoes, so it is 1.

    Args:
        observation_spec: As for `Curiosity`, like `action_spec` and `**common`.
        hidden: Widths of the dynamics model.
        prior_scale: Standard deviation of the prior on each weight.
        noise_scale: Standard deviation of the Gaussian likelihood of s'.
        data_size: How many transitions the divergence from the prior is shared among.
        encoder: A Keras network whose output stands for the state; it is not trained. Without
            one, images pass through fixed random convolutions.
    """

    def __init__(
        self,
        observation_spec: Nest,
        action_spec: Nest,
        *,
        hidden: Sequence[int] = (32, 32),
        prior_scale: float = 0.5,
        noise_scale: float = 0.5,
        data_size: int = 10_000,
        encoder: Layer | None = None,
        **common: Any,
    ) -> None:
        super().__init__(observation_spec, action_spec, **common)
        require_between(1e-4, 1e4, prior_scale=prior_scale, noise_scale=noise_scale)
        require_counts(data_size=data_size)
        require_widths(hidden)
        self.encoder = Encoder(self.observations.shapes, (), custom=encoder)
        state_size = self.encoder([tf.zeros([1, *s]) for s in self.observations.shapes]).shape[1]
        input_size = state_size + sum(math.prod(shape) for shape in self.actions.shapes)
        self._widths = (*hidden, state_size)
        self.dynamics = list(map(BayesianDense, (input_size, *hidden), self._widths, strict=True))
        self._prior_scale, self._noise_scale = float(prior_scale), float(noise_scale)
        self.loss_weights = {"complexity": 1 / data_size}

    def _predict(self, transitions: Transitions) -> tuple[list[Pass], tf.Tensor]:
        """Each layer's pass, the last of which predicts s', and `[N, D]` s' itself."""
        encoded = transitions.encode(lambda s: self.encoder(self.observations(s)))
        state, next_state = map(tf.stop_gradient, encoded)
        noise = self.random.normal([size(state, 0), sum(self._widths)])
        values = tf.concat([state, self.actions.vector(transitions.actions)], 1)
        passes = []
        for layer, part in zip(self.dynamics, tf.split(noise, list(self._widths), 1), strict=True):
            passes.append(layer(values, part))
            values = tf.nn.relu(passes[-1].outputs)
        return passes, next_state

    def _surprise(self, passes: list[Pass], next_state: tf.Tensor) -> tf.Tensor:
        """`[N]` negative log-likelihood."""
        likelihood = tfd.Normal(passes[-1].outputs, self._noise_scale)
        return -tf.reduce_sum(likelihood.log_prob(next_state), 1)

    def losses(self, transitions: Transitions) -> dict[str, tf.Tensor]:
        surprise = self._surprise(*self._predict(transitions))
        prior = tfd.Normal(0.0, self._prior_scale)
        complexity = sum(
            tf.reduce_sum(layer.posterior().kl_divergence(prior)) for layer in self.dynamics
        )
        return {"dynamics": surprise, "complexity": complexity * tf.ones_like(surprise)}

    def raw_bonus(self, transitions: Transitions) -> tf.Tensor:
        with tf.GradientTape() as tape:
            passes, next_state = self._predict(transitions)
            surprise = self._surprise(passes, next_state)
        gradients = tape.gradient(surprise, [layer.outputs for layer in passes])
        pairs = zip(passes, gradients, strict=True)
        return tf.add_n([layer.information_gain(gradient) for layer, gradient in pairs])

    def forecast(self, transitions: Transitions) -> tuple[tf.Tensor, tf.Tensor]:
        passes, next_state = self._predict(transitions)
        return passes[-1].outputs, next_state
