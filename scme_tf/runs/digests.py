"""Telling one Python value from another across processes, where gin cannot spell them."""

import argparse
import collections
import contextlib
import dataclasses
import dis
import functools
import re
import sysconfig
import types
import zlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib"))
_SETTINGS = (
    *(int, float, str, tuple, list, dict, np.ndarray, np.generic, PurePath),
    *(argparse.Namespace, types.SimpleNamespace, type, types.FunctionType),
)
_EDITS = {"append", "extend", "insert", "pop", "remove", "clear", "update", "setdefault"}
_DEPTH = 6


def digest(value: Any) -> str:
    """Changes with a value's content or, for a class or function, with its code and constants."""
    return f"{zlib.crc32(repr([*_content(value, _DEPTH)]).encode()):08x}"


def _content(value: Any, depth: int) -> Iterator[Any]:
    def inside(*parts: Any) -> Iterator[Any]:
        return (found for part in parts if depth for found in _content(part, depth - 1))

    match value:
        case None | bool() | int() | float() | str() | bytes():
            yield value
        case list() | tuple():
            yield from inside(len(value), *value)
        case set() | frozenset():
            yield sorted(map(digest, value))
        case dict():
            yield from inside(*value, *value.values())
        case functools.partial():
            yield from inside(value.func, value.args, value.keywords)
        case types.MethodType():
            yield from inside(value.__func__)
        case types.CodeType():
            yield value.co_code, value.co_names
            yield from (found for part in value.co_consts for found in _content(part, depth))
        case types.FunctionType() | type():
            yield value.__qualname__
            if code := _own_code(value):
                yield from inside(*code, *_settings_of(value, code))
        case _ if hasattr(value, "_flatten_layers"):  # A Keras network.
            for layer in value._flatten_layers():
                public = {k: v for k, v in vars(layer).items() if k[0] != "_" and k != "built"}
                plain = [v for v in public.values() if _is_setting(v) and not isinstance(v, list)]
                yield from inside(type(layer), *plain)
        case _ if hasattr(value, "__array__") and np.asarray(value).dtype != object:
            yield np.shape(value), zlib.crc32(np.asarray(value).tobytes())
        case _:
            yield re.sub(r"0x[0-9a-f]+", "", repr(value))


def _functions(thing: Any) -> list[types.FunctionType]:
    members = (
        [m for kind in thing.__mro__ for m in vars(kind).values()]
        if isinstance(thing, type)
        else [thing]
    )
    found = (getattr(member, "__wrapped__", member) for member in members)
    return [f for f in found if isinstance(f, types.FunctionType) and not _is_installed(f)]


def _is_installed(function: types.FunctionType) -> bool:
    """An upgrade of a library must not make a run another."""
    place = function.__code__.co_filename
    is_ours = (function.__module__ or "").startswith("scme_tf.")
    return is_ours or place.startswith((*_INSTALLED, "<frozen")) or "site-packages" in place


def _own_code(thing: Any) -> list[types.CodeType]:
    return [function.__code__ for function in _functions(thing)]


def _is_setting(value: Any) -> bool:
    """Objects of other kinds are as likely to be connections and counters."""
    return isinstance(value, _SETTINGS) or dataclasses.is_dataclass(value)


def _settings_of(thing: Any, code: list[types.CodeType]) -> Iterator[Any]:
    """Its defaults, and the outer values that it reads and never changes."""
    names: dict[str, set[str]] = collections.defaultdict(set)  # By the operation that uses them.
    for step in (step for one in code for step in dis.get_instructions(one)):
        names[step.opname].add(str(step.argval))
    edits_items = "STORE_SUBSCR" in names or names["LOAD_ATTR"] & _EDITS

    def is_fixed(value: Any) -> bool:
        is_edited = edits_items and isinstance(value, dict | list | np.ndarray)
        is_record = not isinstance(value, type) and hasattr(value, "__dict__")
        is_edited = is_edited or (is_record and names["STORE_ATTR"] & vars(value).keys())
        return _is_setting(value) and not is_edited and value is not thing

    outer: dict[str, Any] = {}
    for function in _functions(thing):
        yield function.__defaults__, function.__kwdefaults__
        scope = function.__globals__
        outer |= {name: scope[name] for name in function.__code__.co_names if name in scope}
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in cells:
            with contextlib.suppress(ValueError):  # It is not assigned yet.
                outer[name] = cell.cell_contents
    assigned = names["STORE_GLOBAL"] | names["STORE_DEREF"]
    yield from (value for name, value in outer.items() if name not in assigned and is_fixed(value))
    for name, value in vars(thing).items() if isinstance(thing, type) else ():
        if name[0] != "_" and name not in names["STORE_ATTR"] and is_fixed(value):
            yield value
