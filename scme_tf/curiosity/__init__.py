"""Curiosity methods behind one interface. Knows no agent and no task."""

from scme_tf.common.tf_agents_support import require_tf_agents

require_tf_agents()
