"""A new method in one class: the disagreement of an ensemble (Pathak et al. 2019).

From the project's folder:

    PYTHONPATH=examples scme-train --root_dir=runs/new --curiosity=examples/disagreement.gin
"""

import scme_tf  # Before TensorFlow, for which it selects Keras 2.

# isort: split
import gin
import tensorflow as tf

from scme_tf.curiosity.networks import Decoder, Encoder


@gin.configurable
class Disagreement(scme_tf.Curiosity):
    """Several models predict s' from s and a; the bonus is the variance of their predictions."""

    def __init__(self, observation_spec, action_spec, members=3, **common):
        super().__init__(observation_spec, action_spec, **common)
        shapes = self.observations.shapes
        self.members = [(Encoder(shapes, [64]), Decoder(shapes, [64])) for _ in range(members)]

    def predictions(self, transitions):
        """For each member, the parameters of its distribution of s'."""
        states = self.observations(transitions.observations)
        actions = self.actions.vector(transitions.actions)
        return [decoder(encoder(states), actions) for encoder, decoder in self.members]

    def losses(self, transitions):
        """Each term has one value per transition. Masking and averaging are done for us."""
        actual = transitions.next_observations
        fits = [self.observations.log_prob(p, actual) for p in self.predictions(transitions)]
        return {"dynamics": -tf.add_n(fits)}

    def raw_bonus(self, transitions):
        """Any unit will do, as the bonus is centred and scaled for us."""
        flat = [tf.keras.backend.batch_flatten(parts[0]) for parts in self.predictions(transitions)]
        return tf.reduce_mean(tf.math.reduce_variance(flat, 0), 1)
