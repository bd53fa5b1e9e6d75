"""What one hypothesis about the user's act tells the tracker."""

from collections.abc import Iterable
from typing import NamedTuple

from .acts import DONTCARE, NAME, NO_SLOT, Act, Item
from .ontology import Ontology

_STATING = frozenset({"inform", "hello", "affirm", "negate", "reqalts", "request"})
_DISCOURSE = frozenset({"repeat", "thankyou", "ack", "hello", "bye"})


class Evidence(NamedTuple):
    stated: tuple[Item, ...]  # At most one value per slot.
    asked: tuple[str, ...]
    method: str
    discourse_act: str


def read(ontology: Ontology, act: Act, system_act: Act) -> Evidence:
    """Reads `act` as an answer to `system_act`. Negative evidence is never used."""
    kind, items = act
    affirmed = system_act.items if kind == "affirm" and system_act.type == "confirm" else ()
    items = items or affirmed
    if system_act.type == "request":
        items = tuple((slot or system_act.items[0][0], value) for slot, value in items)
    valued = dict.fromkeys(
        (slot, value)
        for slot, value in items
        if value is not None and (slot in ontology.values or slot == NO_SLOT)
    )

    stated: dict[str, str] = {}
    asked: list[str] = []
    if kind in _STATING:
        stated = dict(iter(valued))
    elif kind == "deny":
        stated = _corrections(valued)
    if kind == "request":
        asked = [slot for slot, value in items if value is None]
    elif kind == "confirm":
        asked = [slot for slot, _ in valued if slot != NO_SLOT]

    method = _method(kind, stated, asked)
    stated = dict(affirmed) | stated
    stated.pop(NO_SLOT, None)  # After a select, `=dontcare` is lost.
    discourse_act = kind if kind in _DISCOURSE else "none"
    return Evidence(tuple(stated.items()), tuple(asked), method, discourse_act)


def _corrections(items: Iterable[Item]) -> dict[str, str]:
    """`deny(s=wrong, s=right)` states the right value, unless either is `dontcare`."""
    values: dict[str, list[str]] = {}
    for slot, value in items:
        values.setdefault(slot, []).append(value)
    return {slot: v[1] for slot, v in values.items() if len(v) == 2 and DONTCARE not in v}


def _method(kind: str, stated: dict[str, str], asked: list[str]) -> str:
    if kind == "reqalts":
        return "byalternatives"
    if kind == "bye":
        return "finished"
    if stated:
        return "byname" if NAME in stated else "byconstraints"
    return "byname" if asked else "none"
