"""MiniGrid and BabyAI, by their Gymnasium ids."""

import re
import warnings
from typing import Any

import gymnasium

from scme_tf.common.extras import import_extra
from scme_tf.tasks.family import Family


class MiniGrid(Family):
    prefixes = ("MiniGrid-", "BabyAI-")
    modules = ("minigrid.",)
    default_agent = "ppo"

    def make(self, name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
        import_extra("minigrid", "minigrid")  # It registers the ids.
        if re.search("BabyAI-|MiniGrid-(Fetch|GoTo|PutNear|LockedRoom)", name):
            warnings.warn(
                f"{name} may need its mission's text, which only a wrapper such as FlatObsWrapper "
                "passes on.",
                stacklevel=1,
            )
        return super().make(name, data_dir, options)

    def adapt(self, env: gymnasium.Env) -> gymnasium.Env:
        from scme_tf.environments.minigrid import CategoricalGrid

        return CategoricalGrid(env)

    def after_wrappers(self, env: gymnasium.Env) -> None:
        """Only wrappers that ask for the mission get it, as others may expect numbers alone."""
        try:
            env.reset()
        except KeyError as error:
            if error.args != ("mission",):
                raise
            env.set_wrapper_attr("passes_mission", True)
