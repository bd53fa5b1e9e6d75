"""Telling one Python value from another across processes, where gin cannot spell them."""

import dis
import functools
import re
import sysconfig
import types
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib"))
_ASSIGNMENTS = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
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
                yield from inside(type(layer), *filter(_is_setting, public.values()))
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
    """Lists, and objects of other kinds, are as likely to be logs and connections."""
    kinds = (bool, int, float, str, tuple, dict, np.ndarray, type, types.FunctionType)
    return isinstance(value, kinds)


def _settings_of(thing: Any, code: list[types.CodeType]) -> Iterator[Any]:
    """Its defaults, and the outer values that it reads and never assigns."""
    steps = [step for one in code for step in dis.get_instructions(one)]
    assigned = {step.argval for step in steps if step.opname.startswith(_ASSIGNMENTS)}
    edits_items = any(step.opname == "STORE_SUBSCR" for step in steps)
    outer = {k: v for k, v in vars(thing).items() if k[0] != "_"} if isinstance(thing, type) else {}
    for function in _functions(thing):
        yield function.__defaults__, function.__kwdefaults__
        names = function.__code__.co_names
        outer |= {
            name: function.__globals__[name] for name in names if name in function.__globals__
        }
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            try:
                outer[name] = cell.cell_contents
            except ValueError:  # Not assigned yet.
                continue
    for name, value in outer.items():
        may_change = name in assigned or (edits_items and isinstance(value, dict | np.ndarray))
        if _is_setting(value) and not may_change and value is not thing:
            yield value
