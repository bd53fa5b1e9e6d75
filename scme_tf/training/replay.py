"""A replay buffer that is sampled inside the graph, under XLA too."""

import tensorflow as tf
from tf_agents.trajectories import StepType

from scme_tf.common.compilation import variable_dtype
from scme_tf.common.errors import require
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import Steps
from scme_tf.common.tensors import swap_batch_and_time

# Starts drawn for each sample, of which the first real transition is taken. If none is one, which
# is rare, the sample is an end-to-reset pair, and counts for nothing.
_ATTEMPTS = 4


class Replay(tf.Module):
    """The latest steps of B environments, in a ring. Each observation is stored once.

    Args:
        spec: `Steps` of tensor specs for one row.
        environments: B.
        capacity: Steps kept over all environments.
        n_steps: Transitions in a sample.
        discount: The agent's γ.
        trace_decay: The chance that a sample goes on after each transition. Below 1, the mean
            of its n-step targets is a λ-return (Peng and Williams 1996).
        history: Rows before a sample's first that must be there too.
    """

    def __init__(
        self,
        spec: Steps,
        environments: int,
        capacity: int,
        n_steps: int,
        discount: float,
        trace_decay: float = 1.0,
        history: int = 0,
    ) -> None:
        super().__init__()
        self._environments, self._length = environments, capacity // environments
        require(
            self._length > n_steps + history,
            f"A replay of {capacity} is too small for {environments} environments.",
        )
        self._n_steps, self._discount, self._trace_decay = n_steps, discount, trace_decay
        self._history = history
        self.least_times = n_steps + history + 1  # Of each environment, before the first sample.
        self._pack = lambda columns: tf.nest.pack_sequence_as(spec, list(columns))
        self._dtypes = tuple(s.dtype for s in tf.nest.flatten(spec))
        rows = self._length * environments
        self._columns = [
            tf.Variable(tf.zeros([rows, *s.shape], variable_dtype(s.dtype)), trainable=False)
            for s in tf.nest.flatten(spec)
        ]
        self.times_added = tf.Variable(0, dtype=tf.int64, trainable=False)

    def add(self, steps: Steps) -> None:
        """Appends `[B, T]` steps."""
        count = steps.time_step.step_type.shape[1]
        rows = self._next_rows(count)
        for column, values in zip(self._columns, tf.nest.flatten(steps), strict=True):
            values = tf.cast(swap_batch_and_time(values), column.dtype)
            column.scatter_nd_update(rows[..., None], values)
        self.times_added.assign_add(count)

    def sample(self, batch_size: int, random: RandomStream) -> Steps:
        """`[batch_size, n_steps + 1]` windows that start at uniformly drawn transitions."""
        rows = self._draw(batch_size, random)
        if self._n_steps == 1:
            return self._read(rows)
        stops = self._is_first(rows[:, 2:])
        if self._trace_decay < 1:
            stops |= random.uniform([batch_size, self._n_steps - 1]) >= self._trace_decay
        return self._read_until(rows, stops)

    def convert_rewards(self, factor: float, shift: float) -> None:
        """Turns each stored reward r into `factor * r + shift`."""
        stored = self._pack(self._columns).time_step
        is_first = stored.step_type == int(StepType.FIRST)
        stored.reward.assign(tf.where(is_first, 0.0, factor * stored.reward + shift))

    def _next_rows(self, count: int) -> tf.Tensor:
        """`[T, B]` places of the next T steps."""
        times = (self.times_added + tf.range(count, dtype=tf.int64)) % self._length
        return tf.cast(times, tf.int32)[:, None] * self._environments + tf.range(self._environments)

    def _draw(self, batch_size: int, random: RandomStream) -> tf.Tensor:
        """`[batch_size, n_steps + 1]` rows."""
        stored = tf.minimum(self.times_added, self._length) - self._history
        oldest = tf.cast((self.times_added - stored) % self._length, tf.int32) * self._environments
        starts = (tf.cast(stored, tf.int32) - self._n_steps) * self._environments
        offsets = tf.range(self._n_steps + 1) * self._environments
        drawn = random.integers([batch_size, _ATTEMPTS, 1], starts)
        candidates = (oldest + drawn + offsets) % (self._length * self._environments)
        resets = self._is_first(candidates[:, :, 1])
        rows = candidates[:, -1]
        for attempt in reversed(range(_ATTEMPTS - 1)):
            rows = tf.where(resets[:, attempt, None], rows, candidates[:, attempt])
        return rows

    def _is_first(self, rows: tf.Tensor) -> tf.Tensor:
        step_types = self._pack(self._columns).time_step.step_type
        return tf.gather(step_types, rows) == int(StepType.FIRST)

    def _read(self, rows: tf.Tensor) -> Steps:
        columns = zip(self._columns, self._dtypes, strict=True)
        return self._pack(tf.cast(tf.gather(column, rows), dtype) for column, dtype in columns)

    def _read_until(self, rows: tf.Tensor, stops: tf.Tensor) -> Steps:
        """Stays on the row before the first of `[N, n_steps - 1]` stops, such as a new episode.

        The repeats pay nothing and have discount 1/γ, so an n-step target becomes the shorter
        one that bootstraps from that row. TF-Agents would add the next episode's rewards.
        """
        is_past_end = tf.pad(tf.cumsum(tf.cast(stops, tf.int32), 1), [[0, 0], [2, 0]]) > 0
        positions = tf.cumsum(tf.cast(~is_past_end, tf.int32), 1) - 1
        steps = self._read(tf.gather(rows, positions, batch_dims=1))
        step_type, reward, discount, _ = steps.time_step
        time_step = steps.time_step._replace(
            step_type=tf.where(is_past_end, StepType.FIRST, step_type),
            reward=tf.where(is_past_end, 0.0, reward),
            discount=tf.where(is_past_end, 1 / max(self._discount, 1e-3), discount),
        )
        return steps._replace(time_step=time_step)
