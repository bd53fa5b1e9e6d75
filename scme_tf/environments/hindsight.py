"""What a goal-conditioned episode would have paid for the goals that it reached."""

import collections
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from scme_tf.common.masks import ACHIEVED_GOAL, DESIRED_GOAL


def is_goal_conditioned(env: gymnasium.Env) -> bool:
    space = env.observation_space
    if not isinstance(space, gymnasium.spaces.Dict) or not env.has_wrapper_attr("compute_reward"):
        return False
    goals = [space.spaces.get(key) for key in (ACHIEVED_GOAL, DESIRED_GOAL)]
    return all(goal is not None and goal.shape is not None for goal in goals)


class Relabelled(NamedTuple):
    """For each of an episode's T transitions, K goals that it reached then or later.

    Attributes:
        ahead: `[T, K]` steps from the transition's s' to the state whose goal it is.
        reward: `[T, K]` for that goal.
        discount: `[T, K]`, 0 where the episode would have terminated.
    """

    ahead: np.ndarray
    reward: np.ndarray
    discount: np.ndarray


class Hindsight(gymnasium.Wrapper):
    """Relabels each episode as it ends, with future goals (Andrychowicz et al. 2017).

    Attributes:
        finished: The episodes that have ended, until somebody takes them.
    """

    def __init__(self, env: gymnasium.Env, goals: int, longest: int) -> None:
        super().__init__(env)
        self._goals = goals
        self._reward_of = env.get_wrapper_attr("compute_reward")
        has_ending = env.has_wrapper_attr("compute_terminated")
        self._ends = env.get_wrapper_attr("compute_terminated") if has_ending else None
        self._episode: collections.deque[tuple[Any, dict, bool]] = collections.deque(maxlen=longest)
        self.finished: collections.deque[Relabelled] = collections.deque()

    def reset(self, **options: Any) -> Any:
        self._episode.clear()
        return self.env.reset(**options)

    def step(self, action: Any) -> Any:
        observation, _, terminated, truncated, info = result = self.env.step(action)
        self._episode.append((np.array(observation[ACHIEVED_GOAL]), dict(info), terminated))
        if terminated or truncated:
            self.finished.append(self._relabel())
        return result

    def _relabel(self) -> Relabelled:
        steps = [*self._episode]
        generator = np.random.default_rng(int(self.np_random.random() * 2**53))
        left = np.arange(len(steps), 0, -1)[:, None]
        ahead = generator.integers(left, size=(len(steps), self._goals))
        reward, discount = np.zeros((2, *ahead.shape), np.float32)
        for (time, k), offset in np.ndenumerate(ahead):
            (achieved, info, terminated), goal = steps[time], steps[time + offset][0]
            reward[time, k] = np.asarray(self._reward_of(achieved, goal, info)).item()
            if self._ends:
                terminated = np.asarray(self._ends(achieved, goal, info)).item()
            discount[time, k] = not terminated
        return Relabelled(ahead, reward, discount)
