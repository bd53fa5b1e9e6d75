"""scme-plus's bonus on all of SCME's model: both VAEs, the predictive density and the critic."""

import gin

from scme_tf import SCME, SCMEPlus


@gin.configurable
class PublishedModel(SCMEPlus):
    def __init__(self, observation_spec, action_spec, latent_size=32):
        super().__init__(observation_spec, action_spec, latent_size=latent_size)
        self.scme = SCME(observation_spec, action_spec, latent_size=latent_size)
        self.scme.observations, self.scme.actions = self.observations, self.actions
        self.state_encoder, self.loss_weights = self.scme.state_encoder, self.scme.loss_weights

    def losses(self, transitions):
        return self.scme.losses(transitions)
