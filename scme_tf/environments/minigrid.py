"""MiniGrid's view as categories."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from minigrid.core.constants import COLOR_TO_IDX, OBJECT_TO_IDX, STATE_TO_IDX

from scme_tf.environments.minigrid_view import use_quick_view


class CategoricalGrid(gymnasium.Wrapper):
    """Each cell's object, colour and state, and the agent's direction. Drops the mission text.

    An episode that ends with a reward is a `success`.
    """

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        use_quick_view(env.unwrapped)
        original: Any = env.observation_space
        codes = [len(OBJECT_TO_IDX), len(COLOR_TO_IDX), len(STATE_TO_IDX)]
        cells = spaces.MultiDiscrete(np.broadcast_to(codes, original["image"].shape), np.uint8)
        self.observation_space = spaces.Dict(image=cells, direction=original["direction"])

    def reset(self, **options: Any) -> tuple[dict, dict]:
        observation, info = self.env.reset(**options)
        del observation["mission"]
        return observation, info

    def step(self, action: Any) -> tuple[dict, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        del observation["mission"]
        if terminated or truncated:
            info = {**info, "success": terminated and float(reward) > 0}
        return observation, reward, terminated, truncated, info
