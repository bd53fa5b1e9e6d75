"""MiniGrid and BabyAI, by their Gymnasium ids."""

import re
from typing import Any

import gymnasium

from scme_tf.common.extras import import_extra
from scme_tf.tasks.family import Family


def needs_mission(name: str) -> bool:
    """In the other tasks, it is constant or tells nothing that the agent cannot see."""
    return bool(re.search("BabyAI-|MiniGrid-(Fetch|GoTo|PutNear|LockedRoom)", name))


class MiniGrid(Family):
    """The option `mission` says whether the mission's text is observed."""

    prefixes = ("MiniGrid-", "BabyAI-")
    modules = ("minigrid.",)
    default_agent = "ppo"

    def make(self, name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
        import_extra("minigrid", "minigrid")  # It registers the ids.
        options = dict(options)
        mission = options.pop("mission", needs_mission(name))
        env = super().make(name, data_dir, options)
        vars(env.unwrapped)["shows_mission"] = mission
        return env

    def adapt(self, env: gymnasium.Env) -> gymnasium.Env:
        from scme_tf.environments.minigrid import CategoricalGrid

        spec = env.unwrapped.spec  # Of a user's own task, nothing is known.
        mission = getattr(env.unwrapped, "shows_mission", not spec or needs_mission(spec.id))
        return CategoricalGrid(env, mission)

    def after_wrappers(self, env: gymnasium.Env) -> None:
        """Only wrappers that ask for the mission get it, as others may expect numbers alone."""
        try:
            env.reset()
        except KeyError as error:
            if error.args != ("mission",):
                raise
            env.set_wrapper_attr("passes_mission", True)
