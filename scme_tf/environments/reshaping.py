"""Users' wrappers that reshape rewards or normalise observations, kept from harming a run."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers

from scme_tf.common.errors import require

# These rearrange or repeat values, so it is the same whether they come before normalising or after.
_REARRANGING = (
    wrappers.DelayObservation,
    wrappers.FlattenObservation,
    wrappers.ReshapeObservation,
    wrappers.TimeAwareObservation,
)


def layers(env: gymnasium.Env) -> Iterator[gymnasium.Wrapper]:
    """Its wrappers, from the outside in."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


class OwnReward(gymnasium.Wrapper):
    """Adds up the task's rewards, beneath wrappers that may reshape them.

    Attributes:
        own_return: Since this was last set to None, which it stays if wrappers step past this.
    """

    def __init__(self, env: gymnasium.Env) -> None:
        super().__init__(env)
        self.own_return: float | None = None

    # The wrapper above expects the task itself here, so other attributes are the task's.

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.env, name)

    def __setattr__(self, name: str, value: Any) -> None:
        is_own = name in vars(self) or "own_return" not in vars(self) or hasattr(type(self), name)
        if is_own:
            super().__setattr__(name, value)
        else:
            setattr(self.env, name, value)

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        with contextlib.suppress(TypeError, ValueError, LookupError):  # `Player` names the fault.
            self.own_return = (self.own_return or 0.0) + float(result[1])
        return result


def own_reward_of(env: gymnasium.Env) -> OwnReward | None:
    return next((x for x in reversed([*layers(env)]) if isinstance(x, OwnReward)), None)


def keep_own_reward(env: gymnasium.Env, is_whole: bool) -> gymnasium.Env:
    """Puts `OwnReward` beneath the wrappers that an environment came with.

    Args:
        env: As it was made.
        is_whole: Whether its wrappers are part of the task, as a registered one's or a class's
            are. Then only Gymnasium's two that rescale rewards are not.
    """
    chain = [*layers(env)]
    rescaling = (wrappers.NormalizeReward, wrappers.ClipReward)
    found: list[gymnasium.Wrapper] = [x for x in chain if isinstance(x, rescaling)]
    if not is_whole:  # `gymnasium.make` puts these directly around a registered task.
        around = (wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.TimeLimit)
        made = [x for x in chain if isinstance(x, around) and env.unwrapped.spec] or chain
        found = sorted([*found, *made[-1:]], key=chain.index)
    if found:
        found[-1].env = OwnReward(found[-1].env)
    return env


def without_normalising(env: gymnasium.Env) -> gymnasium.Env:
    """Takes `NormalizeObservation` out, with any clipping of its result.

    Its statistics would stay behind in each copy of the environment. The networks standardise
    and clip observations themselves, with statistics that travel with the policy.
    """
    chain = [*layers(env)]
    normalising = [i for i, x in enumerate(chain) if isinstance(x, wrappers.NormalizeObservation)]
    if not normalising:
        return env
    inner = chain[normalising[-1]].env
    for layer in reversed(chain[: normalising[-1]]):
        if isinstance(layer, wrappers.NormalizeObservation) or _only_clips(layer):
            continue
        require(
            isinstance(layer, _REARRANGING) or not isinstance(layer, gymnasium.ObservationWrapper),
            f"{type(layer).__name__} works on what NormalizeObservation gives, whose statistics "
            "would reach neither evaluation nor the export. Remove NormalizeObservation: the "
            "networks standardise observations themselves.",
        )
        layer.env, inner = inner, layer
    return inner


def _only_clips(layer: gymnasium.Wrapper) -> bool:
    if type(layer) is not wrappers.TransformObservation or not layer.env.observation_space.shape:
        return False
    usual = np.random.default_rng(0).uniform(-1, 1, layer.env.observation_space.shape)
    return np.array_equal(layer.observation(usual), usual)
