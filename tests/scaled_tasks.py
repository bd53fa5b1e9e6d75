"""One small task, in any units."""

import gymnasium
import numpy as np
from gymnasium import spaces

OPEN = spaces.Box(-np.inf, np.inf, (1,), np.float64)


class Cue(gymnasium.Env):
    """Ten steps, each of which shows one of two observations and asks which it was.

    Args:
        shown: The two observations, in `space` or not.
        best: With a `Box` of `actions`, the best one whatever is shown. Each element that misses
            by its `tolerance` earns nothing.
        prize: For a right answer, on top of `offset`.
        streak: How many right answers in a row it takes to be paid.

    An episode's `success` is the mean merit of its actions, so it has no unit.
    """

    def __init__(
        self,
        space=OPEN,
        shown=(-1, 1),
        actions=None,
        best=None,
        tolerance=None,
        prize=1.0,
        offset=0.0,
        streak=1,
    ):
        self.observation_space, self.action_space = space, actions or spaces.Discrete(2)
        self.shown, self.best, self.tolerance = shown, best, tolerance
        self.prize, self.offset, self.streak = prize, offset, streak

    def look(self):
        self.cue = int(self.np_random.integers(2))
        space = self.observation_space
        return np.full(space.shape, self.shown[self.cue], space.dtype)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.merits = []
        return self.look(), {}

    def step(self, action):
        assert action in self.action_space, action
        if self.best is None:
            merit = float(action == self.cue)
        else:
            merit = np.mean(1 - abs(action.astype(float) - self.best) / self.tolerance)
        self.merits.append(merit)
        is_due = len(self.merits) % self.streak == 0
        reward = self.offset + self.prize * is_due * min(self.merits[-self.streak :])
        info = {"success": max(np.mean(self.merits), 0.0)}
        return self.look(), reward, len(self.merits) == 10, False, info


class Menu(gymnasium.Env):
    """Pays for the highest legal value of each choice, and raises at an illegal one."""

    observation_space = spaces.Box(0, 1, (1,))

    def __init__(self, sizes=(2, 3), start=0):
        self.action_space = spaces.MultiDiscrete(sizes, start=np.full(np.shape(sizes), start))

    def draw(self, size):
        if np.ndim(size):
            return tuple(map(self.draw, size))
        mask = self.np_random.integers(2, size=size).astype(np.int8)
        mask[self.np_random.integers(size)] = 1
        self.masks.append(mask)
        return mask

    def look(self):
        self.masks = []
        return np.ones(1, np.float32), {"action_mask": self.draw(self.action_space.nvec)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.merits = []
        return self.look()

    def step(self, action):
        chosen = [*zip(self.masks, (action - self.action_space.start).flat, strict=True)]
        assert all(mask[value] for mask, value in chosen), "a masked action was taken"
        self.merits.append(np.mean([value == np.flatnonzero(mask)[-1] for mask, value in chosen]))
        observation, info = self.look()
        info["success"] = np.mean(self.merits)
        return observation, action.mean(), len(self.merits) == 5, False, info
