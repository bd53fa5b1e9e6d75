"""Atari 2600 games, such as `ALE/Pong-v5`."""

from typing import Any

import gymnasium

from scme_tf.common.extras import import_extra
from scme_tf.environments.atari import AtariProtocol
from scme_tf.tasks.family import Family


class Atari(Family):
    """With the option `protocol=False`, or another `obs_type`, a game is as ALE gives it."""

    prefixes = ("ALE/",)
    default_agent = "ppo"
    has_own_networks = True

    def make(self, name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
        ale = import_extra("ale_py", "atari")  # It registers the ids.
        ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)
        options = dict(options)
        if not options.pop("protocol", True) or "obs_type" in options:
            return super().make(name, data_dir, options)
        stickiness = options.pop("repeat_action_probability", 0.25)
        game = gymnasium.make(
            name, disable_env_checker=True, frameskip=1, repeat_action_probability=0.0, **options
        )
        return gymnasium.wrappers.ClipReward(AtariProtocol(game, stickiness), -1.0, 1.0)
