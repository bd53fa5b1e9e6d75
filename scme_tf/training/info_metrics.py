"""Metrics of the user's choice: numbers in an episode's last `info`. Needs no TensorFlow."""

import logging
import math
import numbers
import reprlib
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scme_tf.common.errors import require

_log = logging.getLogger(__name__)

MISSING = "missing/"  # Before a name: the share of episodes without that metric. Absent if none.
_BUILT_IN = (
    *("steps", "train_episodes", "seconds", "episodes"),
    *("return", "length", "success", "distance", "cut_off"),
)


def is_info_metric(name: str) -> bool:
    """Whether this key of a line of metrics is the user's, rather than ours."""
    return name not in _BUILT_IN and not name.startswith(MISSING)


class InfoMetrics:
    """Reads and averages them. An episode without a finite number is left out, and counted.

    Args:
        names: Keys, with `/` between nested ones, which may start from `info/`. A final `?` says
            that only some episodes have the key.
    """

    def __init__(self, names: Sequence[str]) -> None:
        require(
            isinstance(names, list | tuple)
            and all(isinstance(n, str) and n.removesuffix("?") and n.isprintable() for n in names),
            f"metrics must be a list of keys, such as ['lives', 'stats/coins'], not {names!r}.",
        )
        self._is_optional = {name.removesuffix("?"): name.endswith("?") for name in names}
        self.names = list(self._is_optional)
        for name in self.names:
            require(
                is_info_metric(name),
                f"metrics cannot hold {name!r}, a name that evaluations use themselves. "
                f"For that key of the task's info, write {f'info/{name}'!r}.",
            )
        self._warned: set[str] = set()

    def read(self, info: Mapping) -> dict[str, float]:
        found = {name: _number(_find(info, name)) for name in self.names}
        return {name: x for name, x in found.items() if x is not None and math.isfinite(x)}

    def require_in(self, info: Mapping, is_last: bool) -> None:
        """Checks a trial episode's `info`. Unless it `is_last`, a key may be yet to come."""
        for name, is_optional in self._is_optional.items():
            value = _find(info, name)
            require(
                value is None or _number(value) is not None,
                f"Evaluation.metrics has {name!r}, which must be one number, "
                f"and the task's info gives {reprlib.repr(value)}.",
            )
            if is_last and not is_optional:
                keys = ", ".join(map(repr, _keys(info)[:30])) or "none"
                problem = f"no such key. Its keys: {keys}" if value is None else f"{value} for it"
                require(
                    name in self.read(info),
                    f"Evaluation.metrics has {name!r}, but a trial episode's last info has "
                    f"{problem}. If only some episodes report it, write {f'{name}?'!r}.",
                )

    def average(self, episodes: Sequence[dict[str, float]]) -> dict[str, float]:
        """Each metric's mean over the episodes that have it, and the share of those that do not."""
        scores = {}
        for name, is_optional in self._is_optional.items():
            if values := [episode[name] for episode in episodes if name in episode]:
                scores[name] = statistics.mean(values)  # Unlike `fmean`, it cannot overflow.
            if lacking := len(episodes) - len(values):
                scores[MISSING + name] = lacking / len(episodes)
                if not is_optional and name not in self._warned:
                    self._warned.add(name)
                    text = "%d of %d test episodes gave no finite number for %r, and are left out."
                    _log.warning(text, lacking, len(episodes), name)
        return scores


def _find(info: Mapping, name: str) -> Any:
    value = _at(info, name)
    return _at(info, name.removeprefix("info/")) if value is None else value


def _at(tree: Mapping, path: str) -> Any:
    """None if there is nothing. A key may itself hold a `/`, or be a number."""
    for key, value in tree.items():
        if path == str(key):
            return value
        if isinstance(value, Mapping) and path.startswith(f"{key}/"):
            found = _at(value, path.removeprefix(f"{key}/"))
            if found is not None:
                return found
    return None


def _keys(tree: Mapping, depth: int = 3) -> list[str]:
    keys = []
    for key, value in tree.items():
        inner = _keys(value, depth - 1) if depth and isinstance(value, Mapping) else []
        keys += [f"{key}/{rest}" for rest in inner] or [str(key)]
    return keys


def _number(value: Any) -> float | None:
    """A number, a truth value, or an array of one. None for anything else."""
    try:
        item = np.asarray(value).item()
        return float(item) if isinstance(item, numbers.Number) else None  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        return None
