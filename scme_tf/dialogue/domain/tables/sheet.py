"""What the readers of all file formats share."""

from collections.abc import Generator, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ...acts import normalise

MAX_TITLE_ROWS = 100


class Sheet(NamedTuple):
    """A file's header and the rows below it, as text.

    Attributes:
        unit: what the file's numbers count: lines or rows.
        header_place: where the header is, for messages.
        rows: each row with its number.
        notes: what the user should know about how the file was read.
    """

    unit: str
    header_place: str
    header: Sequence[str]
    rows: Generator[tuple[int, list[str]]]
    notes: list[str]


def header_rank(row: Sequence[str], slots: Sequence[str]) -> tuple[int, int]:
    """How many slots a row names. If none, the widest row is the one to show in the error."""
    found = len(set(slots).intersection(map(normalise, row)))
    return found, 0 if found else sum(map(bool, row))


def as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell)


def listed(words: Iterable[Any], most: int = 8) -> str:
    """`'a', 'b' and 3 more`."""
    words = list(words)
    shown = (repr(word[:40] if isinstance(word, str) else word) for word in islice(words, most))
    return ", ".join(shown) + f" and {len(words) - most:,} more" * (len(words) > most)


def places(unit: str, numbers: Sequence[int]) -> str:
    """`line 4` or `lines 4, 9`."""
    return f"{unit}{'s' * (len(numbers) > 1)} {listed(numbers)}"


def title_notes(unit: str, numbers: Sequence[int]) -> list[str]:
    return [f"Skipped above the header: {places(unit, numbers)}."] if numbers else []
