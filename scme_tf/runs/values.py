"""The values of bindings, between Python and gin's syntax. Reading one calls nothing."""

import dataclasses
import math
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from gin import config_parser

from scme_tf.runs.digests import digest
from scme_tf.tasks import label_of

GIVEN = "%python/"  # Starts the mark that stands in `config.gin` for a value that gin cannot spell.


@dataclasses.dataclass(frozen=True)
class Symbol:
    """A reference such as `@dqn` or `@scope/encoder()`, or a macro such as `%RATE`."""

    text: str

    def __repr__(self) -> str:
        return self.text

    @property
    def name(self) -> str:
        """Without its sign, scope and call."""
        return self.text[1:].removesuffix("()").rpartition("/")[2]


@dataclasses.dataclass(frozen=True, eq=False)
class Given:
    """Holds a Python value that need be neither hashable nor comparable."""

    value: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Given) and _objects(self.value) == _objects(other.value)

    def __hash__(self) -> int:
        return hash(format_value(self.value))


class Symbols(config_parser.ParserDelegate):
    """Has gin's parser leave references as they are written."""

    def configurable_reference(self, scoped_selector: str, evaluate: bool) -> Symbol:
        return Symbol(f"@{scoped_selector}{'()' * evaluate}")

    def macro(self, name: str) -> Symbol:
        return Symbol(f"%{name}")


def parse_value(text: str) -> Any:
    return config_parser.ConfigParser(text, Symbols()).parse_value()


def replace_leaves(value: Any, function: Callable[[Any], Any]) -> Any:
    """Copies plain dicts, lists and tuples, and applies the function to all else in them."""
    if type(value) is dict:
        return {key: replace_leaves(item, function) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(replace_leaves(item, function) for item in value)
    return function(value)


def name_of_task(name: Any) -> str:
    """For results: the name of a class or function that stands in a spec, or the task's own."""
    return name.name if isinstance(name, Symbol) else label_of(name)


def plain(leaf: Any) -> Any:
    """NumPy's numbers and paths as Python's numbers and text."""
    if isinstance(leaf, os.PathLike):
        return os.fspath(leaf)
    return leaf.item() if isinstance(leaf, np.generic) else leaf


def is_literal(leaf: Any) -> bool:
    is_nan = isinstance(leaf, float) and math.isnan(leaf)
    return type(leaf) in (type(None), bool, int, float, complex, str, bytes, Symbol) and not is_nan


def _objects(value: Any) -> list[int]:
    leaves: list[Any] = []
    replace_leaves(value, leaves.append)
    return [id(leaf) for leaf in leaves if not is_literal(leaf)]


def is_given(value: Any) -> bool:
    return bool(_objects(value))


def format_value(value: Any) -> str:
    return repr(replace_leaves(value, _spelt))


def _spelt(leaf: Any) -> Any:
    if isinstance(leaf, float) and math.isinf(leaf):
        return Symbol("1e999" if leaf > 0 else "-1e999")
    if is_literal(leaf):
        return leaf
    name = re.sub(r"\W", "", label_of(leaf), flags=re.ASCII) or "value"
    return Symbol(f"{GIVEN}v{digest(leaf)}/{name if name[0].isalpha() else '_' + name}")
