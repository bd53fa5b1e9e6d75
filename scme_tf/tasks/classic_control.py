"""The classic control tasks that end only at their goal, and do not say so."""

from typing import Any

import gymnasium

from scme_tf.tasks.family import Family


class GoalEnding(gymnasium.Wrapper):
    """A termination is a `success`, and a truncation is not."""

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, {**info, "success": terminated}


class GoalReaching(Family):
    prefixes = ("MountainCar-v0", "MountainCarContinuous-v0", "Acrobot-v1")
    default_agent = "ppo"
    modules = tuple(
        f"gymnasium.envs.classic_control.{name}"
        for name in ("mountain_car", "continuous_mountain_car", "acrobot")
    )

    def adapt(self, env: gymnasium.Env) -> gymnasium.Env:
        return GoalEnding(env)
