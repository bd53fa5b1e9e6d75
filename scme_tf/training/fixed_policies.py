"""Policies that learn nothing, to compare with: the handcrafted one and a random one."""

from collections.abc import Callable

import gymnasium
import numpy as np
from tf_agents.trajectories import TimeStep

from scme_tf.common.errors import require
from scme_tf.common.masks import mask_key
from scme_tf.common.randomness import derive_seed
from scme_tf.dialogue import DialogueEnv, HandcraftedDialogue
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.player import Player
from scme_tf.environments.tasks import make_task
from scme_tf.training.evaluation import Evaluation
from scme_tf.training.run import Run


def evaluate_fixed_policy(
    name: str, run: Run, evaluation: Evaluation, watch: Callable[[Player], None]
) -> dict[str, float]:
    """`random` picks uniformly among the legal actions; `handcrafted` ignores that pick."""

    def task() -> gymnasium.Env:
        env = make_task(run.env, run.data_dir, search_by=run.search_by)
        if name == "random":
            return env
        require(
            isinstance(env.unwrapped, DialogueEnv), "The handcrafted policy is for dialogue tasks."
        )
        return HandcraftedDialogue(env)

    env = GymnasiumEnvironment(evaluation.tasks(task))
    spec, key = env.action_spec(), mask_key(env.observation_spec())
    generator = np.random.default_rng(derive_seed(run.seed, "evaluation actions"))
    shape = (len(env.players), *spec.shape)

    def act(time_step: TimeStep, state: dict) -> tuple[np.ndarray, dict]:
        if key:
            mask = time_step.observation[key]
            return np.where(mask, generator.random(mask.shape), -1).argmax(1), state
        if env.action_map.is_discrete:
            return generator.integers(0, spec.maximum + 1, shape), state
        low, high = np.maximum(spec.minimum, -1e6), np.minimum(spec.maximum, 1e6)
        return generator.uniform(low, high, shape), state

    return evaluation.play(env, act, {}, run.seed, watch)
