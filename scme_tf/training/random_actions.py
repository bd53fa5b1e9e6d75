"""Acting at random."""

import numpy as np
from tf_agents.trajectories import TimeStep

from scme_tf.common.masks import mask_key
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment


def random_actions(
    env: GymnasiumEnvironment, time_step: TimeStep, generator: np.random.Generator
) -> np.ndarray:
    """`[B, ...]` uniform among the legal ones, or within 2 of the bound of an open side."""
    spec, key = env.action_spec(), mask_key(env.observation_spec())
    shape = (len(env.players), *spec.shape)
    if key:
        mask = time_step.observation[key]
        scores = np.where(mask, generator.random(mask.shape), -1)
        choices = np.split(scores, env.action_map.mask_starts[1:], 1) if spec.shape else [scores]
        return np.stack([choice.argmax(1) for choice in choices], 1).reshape(shape)
    if env.action_map.is_discrete:
        return generator.integers(0, spec.maximum + 1, shape)
    low, high = (np.where(abs(x) < 1e38, x, np.nan) for x in (spec.minimum, spec.maximum))
    low = np.where(np.isnan(low), np.nan_to_num(high - 2, nan=-1), low)
    return generator.uniform(low, np.where(np.isnan(high), low + 2, high), shape)
