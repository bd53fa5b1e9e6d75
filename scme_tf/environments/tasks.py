"""From a name on the command line to a Gymnasium environment."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import gin
import gymnasium

from scme_tf.common.errors import UsageError, require
from scme_tf.common.extras import import_extra
from scme_tf.dialogue import DialogueEnv
from scme_tf.environments.mario import MarioEnv
from scme_tf.environments.names import family_of


@gin.configurable(denylist=["name", "data_dir"])
def make_task(
    name: str,
    data_dir: str | None = None,
    options: dict[str, Any] | None = None,
    wrappers: Sequence[Callable[[gymnasium.Env], gymnasium.Env]] = (),
) -> gymnasium.Env:
    """Builds `dialogue/envN-Domain`, `mario/dense`, `mario/sparse`, or any `[module:]GymnasiumId`.

    Args:
        name: The task.
        data_dir: Where dialogue domains are looked for, besides the built-in ones.
        options: Keyword arguments of the environment, such as `{"mask_bye": True}`.
        wrappers: Applied in order.
    """
    try:
        env = _make(name, data_dir, options or {})
        for wrapper in wrappers:
            env = wrapper(env)
    except UsageError:
        raise
    except Exception as error:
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
    if name.startswith("dialogue/"):
        parts = re.fullmatch(r"dialogue/env(\d+)-(.+)", name)
        require(parts, f"{name!r} is not of the form dialogue/env3-Cafes: a setting and a domain.")
        assert parts
        return DialogueEnv(setting=int(parts[1]), domain=parts[2], data_dir=data_dir, **options)
    if name.startswith("mario/"):
        return MarioEnv(reward=name.removeprefix("mario/"), **options)
    if family_of(name) == "minigrid":
        categorical = import_extra("scme_tf.environments.minigrid", "minigrid").CategoricalGrid
        return categorical(gymnasium.make(name, disable_env_checker=True, **options))
    return gymnasium.make(name, disable_env_checker=True, **options)
