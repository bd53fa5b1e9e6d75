"""Super Mario Bros as a Gymnasium environment.

Importing this package registers `Mario-v0`. It loads neither TensorFlow nor an emulator.
"""

import gymnasium

from scme_tf.environments.mario.environment import MarioEnv

__all__ = ["MarioEnv"]

# The environment enforces the order of calls and is checked by its tests, so it needs no wrappers.
gymnasium.register(
    "Mario-v0",
    entry_point="scme_tf.environments.mario:MarioEnv",
    order_enforce=False,
    disable_env_checker=True,
)
