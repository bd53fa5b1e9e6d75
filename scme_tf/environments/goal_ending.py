"""A `success` for tasks that end only at their goal, and do not say so."""

from typing import Any

import gymnasium


class GoalEnding(gymnasium.Wrapper):
    """A true ending is a `success`, and a time-out is not."""

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, {**info, "success": terminated}
