"""The curious wrapper agent, the actor-critic, DQN and PPO, and their networks."""

from scme_tf.common.tf_agents_support import require_tf_agents

require_tf_agents()
