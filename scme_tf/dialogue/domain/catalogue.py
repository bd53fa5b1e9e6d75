"""Makes a domain of a table alone, given the columns that users search by."""

import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..acts import DONTCARE, NAME, NOT_AVAILABLE, normalise
from .ontology import MAX_CONSTRAINT_SLOTS, DomainError, Ontology
from .tables import RESERVED_NAMES, Columns, read_table


def search_slots(search_by: Iterable[str]) -> tuple[str, ...]:
    """The one spelling of a choice of columns: normalised, distinct and sorted."""
    is_list = isinstance(search_by, Iterable) and not isinstance(search_by, str)
    titles = list(search_by) if is_list else []
    if not titles or not all(isinstance(title, str) and title.strip() for title in titles):
        raise DomainError(f"search_by must be a list of column names, not {search_by!r}")
    slots = tuple(sorted(set(map(normalise, titles))))
    if len(slots) > MAX_CONSTRAINT_SLOTS:
        raise DomainError(f"search_by has more than the limit of {MAX_CONSTRAINT_SLOTS} columns")
    if NAME in slots:
        raise DomainError("search_by cannot hold 'name': users can always ask for an item by name")
    return slots


def read_catalogue(path: Path, name: str, slots: tuple[str, ...]) -> tuple[Ontology, Columns]:
    """Users search by `slots`, with the values that occur there, and can ask about any column."""
    columns = read_table(path, name, slots, with_others=True)
    columns[NAME] = _told_apart(columns[NAME]) if NAME in columns else _stand_ins(columns, slots)
    values = {slot: sorted(set(columns[slot])) for slot in (*slots, NAME)}
    for slot in slots:
        if set(values[slot]) <= {NOT_AVAILABLE, DONTCARE}:
            raise DomainError(f"{path}: the column {slot!r} has no value to search by")
    rows = zip(columns[NAME], *(columns[slot] for slot in slots), strict=True)
    if blank := [row[0] for row in rows if row.count(NOT_AVAILABLE) == len(slots)]:
        others = f" and {len(blank) - 1:,} more" * (len(blank) > 1)
        warnings.warn(f"{path}: no value to search by for {blank[0]!r}{others}", stacklevel=4)
    rules = {
        "type": "item",
        "informable": values,
        "system_requestable": list(slots),
        "requestable": sorted(columns),
    }
    try:
        return Ontology(rules, is_catalogue=True), columns
    except DomainError as error:
        raise DomainError(f"{path}: {error}") from None


def _told_apart(names: list[str]) -> list[str]:
    """Repeats become `name #2` and so on, so that an answer is about the row that was offered."""
    taken, distinct = set(names), []
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} #{seen[name]}" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return distinct


def _stand_ins(columns: Columns, slots: tuple[str, ...]) -> list[str]:
    """Names for a table without them: its first column if that tells rows apart, or numbers."""
    title, cells = next(iter(columns.items()))
    if title not in slots and len(set(cells) - RESERVED_NAMES) == len(cells):
        return cells
    return [f"item {number}" for number in range(1, len(cells) + 1)]
