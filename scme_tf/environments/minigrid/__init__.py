"""MiniGrid's view as categories."""

import string
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from minigrid.core.constants import COLOR_TO_IDX, OBJECT_TO_IDX, STATE_TO_IDX
from minigrid.core.mission import MissionSpace

from scme_tf.environments.minigrid.view import use_quick_view


class CategoricalGrid(gymnasium.Wrapper):
    """Each cell's object, colour and state, and the agent's direction.

    An episode that ends with a reward is a `success`.

    Args:
        env: A MiniGrid task.
        mission: Whether the mission is observed, as `Text`.

    Attributes:
        passes_mission: Whether it stays in the observation, if only for wrappers that read it.
    """

    def __init__(self, env: gymnasium.Env, mission: bool = False) -> None:
        super().__init__(env)
        use_quick_view(env.unwrapped)
        self._has_mission, self.passes_mission = False, mission
        if not isinstance(env.observation_space, spaces.Dict):
            return
        parts = {k: s for k, s in env.observation_space.items() if not isinstance(s, MissionSpace)}
        self._has_mission = len(parts) < len(env.observation_space)
        if self._has_mission and mission:
            parts["mission"] = spaces.Text(1000, min_length=0, charset=string.printable)
        own: Any = env.unwrapped.observation_space
        if id(parts.get("image")) == id(own["image"]):  # No wrapper has changed the view.
            codes = [len(OBJECT_TO_IDX), len(COLOR_TO_IDX), len(STATE_TO_IDX)]
            sizes = np.broadcast_to(codes, own["image"].shape)
            parts["image"] = spaces.MultiDiscrete(sizes, np.uint8)
        self.observation_space = spaces.Dict([*parts.items()])

    def reset(self, **options: Any) -> tuple[Any, dict]:
        observation, info = self.env.reset(**options)
        return self._seen(observation), info

    def step(self, action: Any) -> tuple[dict, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            info = {**info, "success": terminated and float(reward) > 0}
        return self._seen(observation), reward, terminated, truncated, info

    def _seen(self, observation: Any) -> Any:
        if self._has_mission and not self.passes_mission:
            del observation["mission"]
        return observation
