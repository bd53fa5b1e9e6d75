"""A replay buffer whose samples pursue goals that their episodes went on to reach."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from scme_tf.common.compilation import compiled
from scme_tf.common.masks import ACHIEVED_GOAL, DESIRED_GOAL
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import Steps
from scme_tf.environments.hindsight import Relabelled
from scme_tf.training.replay import Replay

GOALS = 8  # Kept for each transition.
CANDIDATES = 16  # Drawn for each sample that is to be on the way to a goal.


class HindsightReplay(Replay):
    """One-step samples. Only the task can compute rewards, so it relabels episodes as they end.

    Args:
        spec: As for `Replay`, like the other arguments.
        share: Of the samples from finished episodes that are relabelled.
    """

    def __init__(self, spec: Steps, share: float, **sizes: Any) -> None:
        super().__init__(spec, **sizes)
        self._share = share
        # For the row of a transition's s', the fields of `Relabelled`; -1 until it has them.
        blank = -tf.ones([self._length * self._environments, GOALS, 3])
        self._relabelled = tf.Variable(blank, trainable=False)
        signature = [tf.TensorSpec([None, 1], tf.int64), tf.TensorSpec([None, GOALS, 3])]
        self._write = compiled(self._relabelled.scatter_nd_update, input_signature=signature)

    def add(self, steps: Steps) -> None:
        rows = self._next_rows(steps.time_step.step_type.shape[1])
        self._relabelled.scatter_nd_update(rows[..., None], -tf.ones([*rows.shape, GOALS, 3]))
        super().add(steps)

    def convert_rewards(self, factor: float, shift: float) -> None:
        super().convert_rewards(factor, shift)
        self._relabelled.assign(self._relabelled * [1.0, factor, 1.0] + [0.0, shift, 0.0])

    def relabel(self, episodes: Sequence[tuple[int, int, Relabelled]]) -> None:
        """Takes episodes, each after its environment and how many steps ago it ended."""
        now, rows, values = int(self.times_added.numpy()), [], []
        for environment, ago, episode in episodes:
            times = np.arange(now - ago - len(episode.ahead), now - ago)
            is_stored = times >= max(now - self._length, 0)
            rows.append(times[is_stored] % self._length * self._environments + environment)
            values.append(np.stack(episode, 2, dtype=np.float32, casting="unsafe")[is_stored])
        if episodes:
            self._write(np.concatenate(rows)[:, None], np.concatenate(values))

    def sample(self, batch_size: int, random: RandomStream) -> Steps:
        seeking = batch_size // 2
        rows = tf.concat(
            [self._draw_on_the_way(seeking, random), self._draw(batch_size - seeking, random)], 0
        )
        steps, arrival = self._read(rows), rows[:, 1]
        kept = tf.gather(self._relabelled, arrival)
        chosen = tf.gather(kept, random.integers([batch_size], GOALS), batch_dims=1)
        ahead, reward, discount = tf.unstack(chosen, axis=1)
        is_relabelled = (ahead >= 0) & (random.uniform([batch_size]) < self._share)
        later = arrival + tf.cast(ahead, tf.int32) * self._environments
        reached = self._read(later % (self._length * self._environments)).time_step.observation

        def choose(new: tf.Tensor, old: tf.Tensor) -> tf.Tensor:
            where = tf.reshape(is_relabelled, [-1] + [1] * (old.shape.rank - 1))
            return tf.where(where, tf.cast(new, old.dtype)[:, None], old)

        seen = steps.time_step
        goal = choose(reached[ACHIEVED_GOAL], seen.observation[DESIRED_GOAL])
        time_step = seen._replace(
            reward=choose(reward, seen.reward),
            discount=choose(discount, seen.discount),
            observation={**seen.observation, DESIRED_GOAL: goal},
        )
        return steps._replace(time_step=time_step)

    def _draw_on_the_way(self, count: int, random: RandomStream) -> tf.Tensor:
        """`[count, 2]` rows that, where a candidate allows, have a goal of theirs still to reach.

        Until an arm touches its object, every goal is reached already, and teaches nothing.
        """
        candidates = tf.reshape(self._draw(count * CANDIDATES, random), [count, CANDIDATES, 2])
        ahead, reward, _ = tf.unstack(tf.gather(self._relabelled, candidates), axis=-1)
        best = tf.reduce_max(tf.where(ahead >= 0, reward, -np.inf))
        is_on_the_way = tf.reduce_any((ahead >= 0) & (reward < best), (2, 3))
        first = tf.argmax(tf.cast(is_on_the_way, tf.int32), 1)
        return tf.gather(candidates, first, batch_dims=1)
