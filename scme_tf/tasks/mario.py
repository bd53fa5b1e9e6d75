"""`mario/dense`, `mario/sparse` and `mario/none`."""

from typing import Any

import gymnasium

from scme_tf.tasks.family import Family


class Mario(Family):
    prefixes = ("mario/", "Mario-v")
    modules = ("scme_tf.environments.mario",)
    default_agent = "ppo"
    has_own_networks = True

    def make(self, name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
        from scme_tf.environments.mario import MarioEnv

        if not name.startswith("mario/"):
            return super().make(name, data_dir, options)
        return MarioEnv(reward=name.removeprefix("mario/"), **options)
