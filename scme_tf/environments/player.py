"""One Gymnasium environment, with a record from which its state can be rebuilt."""

import zlib
from typing import Any

import gymnasium
import numpy as np
from tf_agents.trajectories import StepType

FIRST, MID, LAST = int(StepType.FIRST), int(StepType.MID), int(StepType.LAST)
MAX_RECORDED_STEPS = 100_000


class Player:
    """Plays episodes back to back; the step after an episode's last one is the reset.

    Gymnasium cannot save an environment, and pickling one is unsafe. A well-behaved one draws
    only from its `np_random`, so that generator's state at the latest reset, and the actions
    since, are enough to play up to the present again.

    Attributes:
        observation: The latest one, like `info`.
        step_type: Of that observation.
        episodes_left: When this reaches 0, the player stays on its last step.
    """

    def __init__(self, env: gymnasium.Env, seed: int) -> None:
        self.env = env
        self._core = env.unwrapped
        self._action_type = env.action_space.dtype
        self.episodes_left = float("inf")
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        """Makes the next step a reset with this seed."""
        self._seed = seed
        self._seeded = False
        self.step_type = LAST

    def reset(self) -> None:
        self._generator = self._core.np_random.bit_generator.state if self._seeded else None
        self.observation, self.info = self.env.reset(seed=None if self._seeded else self._seed)
        self._seeded = True
        self._actions: list = []
        self._length, self._return = 0, 0.0
        self.step_type = FIRST

    def step(self, action: Any) -> tuple[int, float, float]:
        """Returns the step type, the reward and the discount, which is 0 at a true ending."""
        if self.step_type == LAST:
            if self.episodes_left > 0:
                self.reset()
            return self.step_type, 0.0, 1.0
        if not isinstance(action, int):
            action = np.array(action, self._action_type)
        self.observation, reward, terminated, truncated, self.info = self.env.step(action)
        self._length += 1
        self._return += float(reward)
        if self._length <= MAX_RECORDED_STEPS:
            self._actions.append(action)
        if terminated or truncated:
            self.episodes_left -= 1
        self.step_type = LAST if terminated or truncated else MID
        return self.step_type, float(reward), 0.0 if terminated else 1.0

    def outcome(self) -> dict[str, float]:
        """The episode's `return` and `length`, and `success` or `distance` if the task has one."""
        outcome = {"return": self._return, "length": self._length}
        success = self.info.get("success", self.info.get("is_success"))
        if success is not None:
            outcome["success"] = float(np.mean(success))
        if self._core.metadata.get("reports_distance"):  # Elsewhere it often means distance left.
            outcome["distance"] = float(self.info["distance"])
        return outcome

    def get_state(self) -> dict[str, Any]:
        """Plain data, fit for JSON."""
        if not self._seeded:
            return {"seed": self._seed}
        return {
            "seed": self._seed,
            "generator": self._generator,
            "actions": [np.asarray(action).tolist() for action in self._actions],
            "fingerprint": self._fingerprint(),
        }

    def set_state(self, state: dict[str, Any]) -> bool:
        """Replays a saved episode. If that leads elsewhere, ends the episode and returns False."""
        self.reseed(state["seed"])
        if "actions" not in state:
            return True
        self.reset()
        if state["generator"] is not None:
            self._core.np_random.bit_generator.state = state["generator"]
            self.reset()
        for action in state["actions"]:
            if self.step_type != LAST:
                self.step(action)
        is_exact = self._fingerprint() == state["fingerprint"]
        if not is_exact:
            self.step_type = LAST
        return is_exact

    def _fingerprint(self) -> list:
        flat = gymnasium.spaces.flatten(self.env.observation_space, self.observation)
        return [self._length, self._return, self.step_type, zlib.crc32(np.asarray(flat).tobytes())]
