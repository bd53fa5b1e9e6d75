"""From a name on the command line to a Gymnasium environment."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import gin
import gymnasium

from scme_tf.common.errors import UsageError, require
from scme_tf.common.extras import import_extra
from scme_tf.dialogue import DialogueEnv
from scme_tf.environments.goal_ending import GoalEnding
from scme_tf.environments.mario import MarioEnv
from scme_tf.environments.names import GOAL_TASKS, NOISY_TV, family_of
from scme_tf.environments.noisy_tv import NoisyTV


@gin.configurable(denylist=["name", "data_dir", "search_by"])
def make_task(
    name: str,
    data_dir: str | None = None,
    options: dict[str, Any] | None = None,
    wrappers: Sequence[Callable[[gymnasium.Env], gymnasium.Env]] = (),
    search_by: Sequence[str] | None = None,
) -> gymnasium.Env:
    """Builds `dialogue/envN-Domain`, `mario/dense`, `mario/sparse`, or any `[module:]GymnasiumId`.

    Args:
        name: The task. With `noisy-tv/` in front, it has a `NoisyTV`.
        data_dir: Where dialogue domains are looked for, besides the built-in ones.
        options: Keyword arguments of the environment, such as `{"mask_bye": True}`.
        wrappers: Applied in order.
        search_by: Makes a dialogue domain of the table at `data_dir`, searched by these columns.
    """
    require(isinstance(options, dict | None), f"make_task.options must be a dict, not {options!r}.")
    require(
        isinstance(wrappers, Sequence) and all(map(callable, wrappers)),
        f"make_task.wrappers must be a list such as [@my_wrapper], not {wrappers!r}.",
    )
    if search_by is not None:
        require("dialogue/" in name, f"--search_by is for dialogue/envN-Domain, not for {name!r}.")
        options = {**(options or {}), "search_by": search_by}
    try:
        env = _make(name, data_dir, options or {})
        for wrapper in wrappers:
            env = wrapper(env)
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"Cannot make the environment {name!r}: {error}") from error
    layer: Any = env
    while isinstance(layer, gymnasium.Wrapper):
        require(
            not isinstance(layer, gymnasium.wrappers.NormalizeObservation),
            "Remove NormalizeObservation: its statistics would reach neither evaluation nor the "
            "export. The networks standardise observations themselves.",
        )
        layer = layer.env
    return env


def _make(name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
    if name.startswith(NOISY_TV):
        return NoisyTV(_make(name.removeprefix(NOISY_TV), data_dir, options))
    if name.startswith("dialogue/"):
        parts = re.fullmatch(r"dialogue/env(\d+)-(.+)", name)
        require(parts, f"{name!r} is not of the form dialogue/env3-Cafes: a setting and a domain.")
        assert parts
        return DialogueEnv(setting=int(parts[1]), domain=parts[2], data_dir=data_dir, **options)
    if name.startswith("mario/"):
        return MarioEnv(reward=name.removeprefix("mario/"), **options)
    if family_of(name) == "minigrid":
        if re.search("BabyAI-|MiniGrid-(Fetch|GoTo|PutNear|LockedRoom)", name):
            warnings.warn(f"{name} may need its mission's text, which is dropped.", stacklevel=1)
        categorical = import_extra("scme_tf.environments.minigrid", "minigrid").CategoricalGrid
        return categorical(gymnasium.make(name, disable_env_checker=True, **options))
    env = gymnasium.make(name, disable_env_checker=True, **options)
    return GoalEnding(env) if name in GOAL_TASKS else env
