"""Reads a domain's table from SQLite or CSV, into normalised columns."""

import csv
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from .acts import DONTCARE, NAME, NO_VENUE, NOT_AVAILABLE, normalise
from .memo import Memo
from .ontology import DomainError, check_file_size

MAX_ROWS = 100_000
MAX_TITLE_ROWS = 100
DELIMITERS = ",;\t|"

Columns = dict[str, list[str]]


def read_table(path: Path, name: str, slots: Sequence[str]) -> Columns:
    """The cells of each slot's column, in row order. An empty cell is `not available`."""
    check_file_size(path)
    try:
        return _read_sqlite(path, name, slots) if path.suffix == ".db" else _read_csv(path, slots)
    except UnicodeDecodeError:
        raise DomainError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (DomainError, sqlite3.Error) as error:
        raise DomainError(f"{path}: {error}") from None


def _read_sqlite(path: Path, name: str, slots: Sequence[str]) -> Columns:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        table = '"' + name.replace('"', '""') + '"'
        cursor = database.execute(f"SELECT * FROM {table} NOT INDEXED")  # In rowid order.
        header = [normalise(column[0]) for column in cursor.description]
        return _columns(header, ((f"row {n}", row) for n, row in enumerate(cursor, 1)), slots)


def _read_csv(path: Path, slots: Sequence[str]) -> Columns:
    text = StringIO(path.read_text(encoding="utf-8-sig"))
    delimiter, header_line, header = _find_header(list(islice(text, MAX_TITLE_ROWS)), slots)
    text.seek(0)
    lines = islice(text, header_line, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = (
        (f"line {header_line + reader.line_num}", row) for row in reader if any(map(str.strip, row))
    )
    try:
        return _columns(header, rows, slots)
    except csv.Error as error:
        line = header_line + reader.line_num
        raise DomainError(f"line {line}: {error}; check the quotes up to there") from None


def _find_header(lines: list[str], slots: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, last line and cells of the first row that names the most slots."""
    candidates = []
    for delimiter in DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for row in reader:
                candidates.append((delimiter, reader.line_num, [normalise(cell) for cell in row]))
        except csv.Error:
            continue  # Under the wrong delimiter a cell can exceed the reader's size limit.
    if not candidates:
        raise DomainError("no header row")
    return max(candidates, key=lambda row: (len(set(slots).intersection(row[2])), -row[1]))


def _columns(
    header: list[str], rows: Iterable[tuple[str, Sequence[Any]]], slots: Sequence[str]
) -> Columns:
    """Checks the header and the rows, each of which comes with its place in the file."""
    if missing := [slot for slot in slots if slot not in header]:
        raise DomainError(f"no column named {', '.join(map(repr, missing))}")
    if repeated := [slot for slot in slots if header.count(slot) > 1]:
        raise DomainError(f"more than one column named {repeated[0]!r}")
    positions = [header.index(slot) for slot in slots]
    name_at, needed = header.index(NAME), max(positions) + 1
    named = max(position for position, title in enumerate(header) if title) + 1
    clean = Memo(_clean_cell, limit=MAX_ROWS)
    kept: list[Sequence[Any]] = []
    for place, row in rows:
        if len(row) < needed or len(row) > len(header) and any(map(str.strip, row[named:])):
            raise DomainError(f"{place} has {len(row)} cells, but the header has {len(header)}")
        name = clean[row[name_at]]
        if name == NAME and all(clean[row[at]] == header[at] for at in positions):
            continue  # The header again, as in files that were joined.
        if name in (NOT_AVAILABLE, NO_VENUE, DONTCARE):
            raise DomainError(f"{place} needs a name, and {row[name_at]!r} cannot be one")
        if len(kept) == MAX_ROWS:
            raise DomainError(f"more than the limit of {MAX_ROWS:,} rows")
        kept.append(row)
    if not kept:
        raise DomainError("the table has no rows")
    return {
        slot: [clean[row[at]] for row in kept] for slot, at in zip(slots, positions, strict=True)
    }


def _clean_cell(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return NOT_AVAILABLE if cell is None else normalise(str(cell)) or NOT_AVAILABLE
