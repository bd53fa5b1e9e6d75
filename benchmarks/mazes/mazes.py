"""One fixed maze with a reward at its goal, seen as one-hot or as continuous coordinates."""

import gymnasium
import numpy as np

SIZE, START = 17, (1, 1)
MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1))


def carve(seed):
    """The open cells of a maze without loops, each with its distance from the start."""
    random = np.random.default_rng(seed)
    distances, path = {START: 0}, [START]
    while path:
        x, y = here = path[-1]
        around = [(x + 2 * dx, y + 2 * dy) for dx, dy in MOVES]
        new = [
            cell for cell in around if cell not in distances and 0 < min(cell) <= max(cell) < SIZE
        ]
        if not new:
            path.pop()
            continue
        u, v = there = new[random.integers(len(new))]
        distances[(x + u) // 2, (y + v) // 2] = distances[here] + 1
        distances[there] = distances[here] + 2
        path.append(there)
    return distances


class Maze(gymnasium.Env):
    def __init__(self, path_length, is_continuous=False):
        self._cells = carve(seed=1)
        self._goal = next(cell for cell, steps in self._cells.items() if steps == path_length)
        self._is_continuous = is_continuous
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))
        self.observation_space = (
            gymnasium.spaces.Box(-1, 1, (2,))
            if is_continuous
            else gymnasium.spaces.MultiDiscrete([SIZE, SIZE])
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._place = START
        return self._observe(), {}

    def step(self, action):
        (x, y), (dx, dy) = self._place, MOVES[action]
        if (x + dx, y + dy) in self._cells:
            self._place = x + dx, y + dy
        arrived = self._place == self._goal
        return self._observe(), float(arrived), arrived, False, {"success": arrived}

    def _observe(self):
        place = np.array(self._place)
        return np.float32(place) / SIZE * 2 - 1 if self._is_continuous else place


for name, options in {
    "OneHot56-v0": {"path_length": 56},
    "OneHot90-v0": {"path_length": 90},
    "Continuous40-v0": {"path_length": 40, "is_continuous": True},
}.items():
    gymnasium.register(name, Maze, max_episode_steps=200, kwargs=options)
