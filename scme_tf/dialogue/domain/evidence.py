"""What one hypothesis about the user's act tells the tracker."""

from collections.abc import Iterable

from ..acts import DONTCARE, NAME, NO_SLOT, Act, Item, PlainAct
from ..memo import Memo
from .layout import DISCOURSE_ACTS, METHODS, Layout

_STATING = frozenset({"inform", "hello", "affirm", "negate", "reqalts", "request"})
_METHOD = {method: at for at, method in enumerate(METHODS)}
_DISCOURSE_ACT = {act: at for at, act in enumerate((*DISCOURSE_ACTS, "bye"))}

# The values stated, as at most one (slot, code) per slot; the slots asked about; and the indices
# of the method and the discourse act.
Evidence = tuple[tuple[tuple[str, int], ...], tuple[str, ...], int, int]


class Reader:
    """Reads acts, and remembers the results. Negative evidence is never used.

    Attributes:
        alone: the evidence of an act, or None if that depends on what the system said.
        in_reply: the evidence of an act in reply to a system act.
    """

    def __init__(self, layout: Layout):
        self._codes = layout.codes
        self.alone = Memo(self._read_alone, limit=50_000)
        self.in_reply = Memo(self._read_in_reply, limit=50_000)

    def _read_alone(self, act: PlainAct) -> Evidence | None:
        kind, items = act
        return None if kind == "affirm" or (NO_SLOT, DONTCARE) in items else self._read(kind, items)

    def _read_in_reply(self, exchange: tuple[Act, PlainAct]) -> Evidence:
        (prompt, prompt_items), (kind, items) = exchange
        if prompt == "confirm" and kind == "affirm":
            return self._read(kind, items or prompt_items, affirmed=prompt_items)
        if prompt == "request":  # After a select, `=dontcare` reaches no slot and is lost.
            items = tuple([(slot or prompt_items[0][0], value) for slot, value in items])
        return self._read(kind, items)

    def _read(self, kind: str, items: Iterable[Item], affirmed: Iterable[Item] = ()) -> Evidence:
        codes = self._codes
        valued: list[Item] = []
        asked = []
        for item in items:
            slot, value = item
            if value is None:
                if kind == "request":
                    asked.append(slot)
            elif (slot in codes or slot == NO_SLOT) and item not in valued:
                valued.append(item)
                if kind == "confirm" and slot != NO_SLOT:
                    asked.append(slot)
        stated = dict(valued) if kind in _STATING else _denied(valued) if kind == "deny" else {}
        method = _METHOD[_method(kind, stated, asked)]
        for slot, value in affirmed:
            stated.setdefault(slot, value)
        coded = []
        for slot, value in stated.items():
            if slot and value in codes[slot]:
                coded.append((slot, codes[slot][value]))
        discourse_act = _DISCOURSE_ACT.get(kind, _DISCOURSE_ACT["none"])
        return tuple(coded), tuple(asked), method, discourse_act


def _denied(items: Iterable[Item]) -> dict[str, str]:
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
