"""Measuring a policy on episodes of its own, which leave training alone."""

import copy
import functools
import math
import statistics
from collections.abc import Callable, Sequence

import gymnasium

from scme_tf.agents.actor import Actor
from scme_tf.common.errors import require_between, require_counts, require_flags
from scme_tf.common.global_generators import global_generators_seeded
from scme_tf.common.randomness import RandomStream, derive_seed
from scme_tf.environments.cut_off import limited, was_cut_off
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.player import Player
from scme_tf.environments.pool import Pool
from scme_tf.training.collector import Act, compile_actor
from scme_tf.training.info_metrics import InfoMetrics
from scme_tf.training.model import Model


def average(outcomes: Sequence[dict[str, float]]) -> dict[str, float]:
    """The mean of each figure. An episode that does not report one, say `success`, counts 0."""
    names = dict.fromkeys(name for outcome in outcomes for name in outcome)
    return {name: statistics.fmean(o.get(name, 0.0) for o in outcomes) for name in names}


class Evaluation:
    """How a policy is tested. The same seed gives the same test episodes every time.

    Args:
        count: Evaluations in a run, evenly spread over its budget.
        episodes: In each.
        sample: Let a stochastic policy sample its actions instead of acting greedily.
        environments: The most that are played side by side.
        max_episode_steps: Cuts off tasks without a time limit, where a policy may never finish.
            The result then has `cut_off`, the share of episodes that it ended.
        stop_at_success: Ends the run at the first evaluation with at least this `success`.
        stop_at_return: The same for the mean `return`. Given both, either ends the run.
        metrics: Keys of an episode's last `info` to average too, as `InfoMetrics` takes them.
    """

    def __init__(
        self,
        count: int = 10,
        episodes: int = 20,
        sample: bool = False,
        environments: int = 50,
        max_episode_steps: int = 10_000,
        stop_at_success: float | None = None,
        stop_at_return: float | None = None,
        metrics: Sequence[str] = (),
    ) -> None:
        require_counts(
            count=count,
            episodes=episodes,
            environments=environments,
            max_episode_steps=max_episode_steps,
        )
        require_flags(sample=sample)
        if stop_at_success is not None:
            require_between(0, 1, stop_at_success=stop_at_success)
        if stop_at_return is not None:
            require_between(-math.inf, math.inf, stop_at_return=stop_at_return)
        self.stop_at_success, self.metrics = stop_at_success, InfoMetrics(metrics)
        self._goals = {"success": stop_at_success, "return": stop_at_return}
        self.count, self.episodes, self.sample = count, episodes, sample
        self._environments, self._max_episode_steps = environments, max_episode_steps

    def is_solved(self, scores: dict[str, float]) -> bool:
        return any(
            goal is not None and scores.get(name, -math.inf) >= goal
            for name, goal in self._goals.items()
        )

    def acting(self, actor: Actor, random: RandomStream) -> Act:
        return compile_actor(actor, random if self.sample and actor.is_stochastic else None)

    def tasks(self, make: Callable[[], gymnasium.Env], pool: Pool | None = None) -> list:
        """Made here or, if there is a pool, in that."""
        count = min(self.episodes, self._environments)
        wrap = functools.partial(limited, limit=self._max_episode_steps)
        return pool.players(count, wrap) if pool else [wrap(make()) for _ in range(count)]

    def play(
        self,
        env: GymnasiumEnvironment,
        act: Act,
        actor_state: dict,
        seed: int,
        watch: Callable[[Player], None] | None = None,
    ) -> dict[str, float]:
        """Returns `episodes` and the means of `Player.outcome` and of `metrics`.

        Each environment plays a fixed share: stopping at the first n to finish would favour
        short episodes. `watch` sees each episode's end.
        """
        outcomes, from_info, read = [], [], self.metrics.read

        def finish(player: Player) -> None:
            outcome, is_cut_off, metrics = player.call(
                lambda p: (p.outcome(), was_cut_off(p), read(p.info))
            )
            outcomes.append(outcome | {"cut_off": 1.0} if is_cut_off else outcome)
            from_info.append(metrics)
            if watch:
                watch(player)

        env.on_episode_end = finish
        for index, player in enumerate(env.players):
            share = len(range(index, self.episodes, len(env.players)))
            player.call(setattr, "episodes_left", share)
        env.seed(derive_seed(seed, "evaluation"))
        time_step = env.reset()
        while len(outcomes) < self.episodes:
            action, actor_state = act(time_step, actor_state)
            time_step = env.step(action)
        return {"episodes": self.episodes, **average(outcomes), **self.metrics.average(from_info)}


class Evaluator:
    """Evaluates a model's actor as it is at the time of each call, in new environments."""

    def __init__(self, model: Model, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self._model = model
        self._random = RandomStream()
        self._act = evaluation.acting(model.actor, self._random)

    def __call__(
        self, seed: int, watch: Callable[[Player], None] | None = None
    ) -> dict[str, float]:
        return self._play(self.evaluation, seed, watch)

    def check_metrics(self) -> None:
        """Plays one episode, so that a mistake in `Evaluation.metrics` shows before training."""
        if (metrics := self.evaluation.metrics).names:
            trial = copy.copy(self.evaluation)
            trial.episodes, trial.metrics = 1, InfoMetrics(())
            self._play(trial, 0, lambda p: metrics.require_in(p.info, is_last=not was_cut_off(p)))

    def _play(
        self, evaluation: Evaluation, seed: int, watch: Callable[[Player], None] | None
    ) -> dict[str, float]:
        self._random.reseed(derive_seed(seed, "evaluation actions"))
        pool = None if watch else self._model.pool  # A watcher needs the environment itself.
        with (
            global_generators_seeded(derive_seed(seed, "evaluation tasks")),
            self._model.environment(evaluation.tasks(self._model.task, pool), seed) as env,
        ):
            state = self._model.actor.initial_state(len(env.players))
            return evaluation.play(env, self._act, state, seed, watch)
