"""Policies that learn nothing, to compare with: a task's handcrafted one, and a random one."""

from collections.abc import Callable

import gymnasium
import numpy as np

from scme_tf.common.global_generators import global_generators_seeded
from scme_tf.common.randomness import derive_seed
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.runs.assembly import Assembly
from scme_tf.runs.gin_table import GinTable
from scme_tf.training.random_actions import random_actions


def evaluate_fixed_policy(
    name: str,
    table: GinTable,
    episodes: int | None = None,
    on_episode: Callable[[gymnasium.Env], None] = lambda env: None,
) -> dict[str, float]:
    """`random` picks uniformly among the legal actions; `handcrafted` ignores that pick."""
    assembly = Assembly(table)

    def task() -> gymnasium.Env:
        env = assembly.task()
        return env if name == "random" else assembly.family(env).handcrafted(env)

    seed, evaluation = assembly.settings.seed, assembly.evaluation(episodes)
    generator = np.random.default_rng(derive_seed(seed, "evaluation actions"))
    with (
        table,
        global_generators_seeded(derive_seed(seed, "evaluation tasks")),
        GymnasiumEnvironment(evaluation.tasks(task)) as env,
    ):
        assembly.describe_data(env.players[0].env)
        return evaluation.play(
            env,
            lambda time_step, state: (random_actions(env, time_step, generator), state),
            {},
            seed,
            lambda player: on_episode(player.env),
        )
