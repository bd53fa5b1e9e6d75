"""Reads a domain's table from SQLite or CSV, into normalised columns."""

import csv
import re
import sqlite3
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from ..acts import DONTCARE, NAME, NO_VENUE, NOT_AVAILABLE, normalise
from ..memo import Memo
from .ontology import DomainError, check_file_size

MAX_ROWS = 100_000
MAX_TITLE_ROWS = 100
DELIMITERS = ",;\t|"
SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
RESERVED_NAMES = frozenset({NOT_AVAILABLE, NO_VENUE, DONTCARE})

Columns = dict[str, list[str]]
# The header and then the other rows, each with its place in the file.
Rows = Generator[tuple[str, Sequence[Any]]]


def read_table(path: Path, name: str, slots: Sequence[str], with_others: bool = False) -> Columns:
    """The cells of each slot's column, in row order. An empty cell is `not available`.

    `with_others` gives every column that has a title, in the table's order.
    """
    check_file_size(path)
    is_sqlite = path.suffix.lower() in SQLITE_SUFFIXES
    rows = _sqlite_rows(path, name) if is_sqlite else _csv_rows(path, slots)
    try:
        with closing(rows):
            return _columns(rows, slots, with_others)
    except UnicodeDecodeError:
        raise DomainError(f"{path}: not UTF-8 text; save it as CSV in UTF-8") from None
    except (DomainError, sqlite3.Error) as error:
        raise DomainError(f"{path}: {error}") from None


def _sqlite_rows(path: Path, name: str) -> Rows:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        table = '"' + name.replace('"', '""') + '"'
        cursor = database.execute(f"SELECT * FROM {table} NOT INDEXED")  # In rowid order.
        yield f"the table {name!r}", [column[0] for column in cursor.description]
        yield from ((f"row {number}", row) for number, row in enumerate(cursor, 1))


def _csv_rows(path: Path, slots: Sequence[str]) -> Rows:
    with path.open(encoding="utf-8-sig") as file:
        delimiter, header_line, header = _find_header(list(islice(file, MAX_TITLE_ROWS)), slots)
        yield f"line {header_line}", header
        file.seek(0)
        lines = _unpadded(islice(file, header_line, None), delimiter)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        start = header_line + 1
        try:
            for row in reader:
                if any(map(str.strip, row)):
                    yield f"line {start}", row
                start = header_line + reader.line_num + 1
        except csv.Error as error:
            raise DomainError(f"line {start}: {error}; check the quotes from there") from None


def _unpadded(lines: Iterable[str], delimiter: str) -> Iterator[str]:
    """Drops spaces after a closing quote, which a strict reader refuses."""
    padded = re.compile(rf'(?<!")((?:"")*") +(?={re.escape(delimiter)}|$)')
    return (padded.sub(r"\1", line) if '" ' in line else line for line in lines)


def _find_header(lines: list[str], slots: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, last line and cells of the first row that names the most slots."""
    candidates = []
    for delimiter in DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for row in reader:
                found = len(set(slots).intersection(map(normalise, row)))
                width = 0 if found else sum(map(bool, row))  # For the message, if none is found.
                rank = (found, width, -reader.line_num, len(row))
                candidates.append((rank, (delimiter, reader.line_num, row)))
        except csv.Error:
            continue  # Under the wrong delimiter a cell can exceed the reader's size limit.
    if not candidates:
        raise DomainError("no header row")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _positions(
    place: str, header: Sequence[str], slots: Sequence[str], with_others: bool
) -> dict[str, int]:
    """Where in the header each wanted column is."""
    titles = Counter(filter(None, header))
    if missing := [slot for slot in slots if slot not in titles]:
        found = ", ".join(repr(title[:40]) for title in islice(titles, 50)) or "nothing"
        raise DomainError(f"no column named {', '.join(map(repr, missing))}; {place} has {found}")
    wanted = list(titles) if with_others else slots
    if repeated := [slot for slot in wanted if titles[slot] > 1]:
        raise DomainError(f"{place} has more than one column named {repeated[0]!r}")
    return {slot: header.index(slot) for slot in wanted}


def _columns(rows: Rows, slots: Sequence[str], with_others: bool) -> Columns:
    place, titles = next(rows)
    header = list(map(normalise, titles))
    positions = _positions(place, header, slots, with_others)
    name_at, needed = positions.get(NAME), max(positions.values()) + 1
    named = max(position for position, title in enumerate(header) if title) + 1
    clean = Memo(_clean_cell, limit=MAX_ROWS)
    kept: list[Sequence[Any]] = []
    for place, row in rows:
        if len(row) < needed or len(row) > len(header) and any(map(str.strip, row[named:])):
            raise DomainError(f"{place} has {len(row)} cells, but the header has {len(header)}")
        if all(clean[row[at]] == slot for slot, at in positions.items()):
            continue  # The header again, as in files that were joined.
        # An unquoted delimiter in a row that ends with an empty cell shows only in its length.
        if with_others and kept and max(len(row), len(header)) != max(len(kept[0]), len(header)):
            raise DomainError(f"{place} has {len(row)} cells, but the first row {len(kept[0])}")
        if name_at is not None and clean[row[name_at]] in RESERVED_NAMES:
            raise DomainError(f"{place} needs a name, and {row[name_at]!r} cannot be one")
        if len(kept) == MAX_ROWS:
            raise DomainError(f"more than the limit of {MAX_ROWS:,} rows")
        kept.append(row)
    if not kept:
        raise DomainError("the table has no rows")
    return {slot: [clean[row[at]] for row in kept] for slot, at in positions.items()}


def _clean_cell(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return NOT_AVAILABLE if cell is None else normalise(str(cell)) or NOT_AVAILABLE
