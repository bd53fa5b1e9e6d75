"""Reads a table of a SQLite database."""

import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ..ontology import DomainError
from .sheet import Sheet, as_text, header_rank, listed

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
_NAMED = "SELECT name FROM sqlite_master WHERE type != 'index' AND name = ? COLLATE NOCASE"


def read_sqlite(path: Path, name: str, slots: Sequence[str]) -> Sheet:
    """Reads the table `name`, or else the only one that has the columns."""
    with _connect(path) as database:
        is_named = database.execute(_NAMED, [name]).fetchone()
        table = name if is_named else _only_table(database, name, slots)
        header = [column[0] for column in _select(database, table).description]
    notes = [] if is_named else [f"Read the table {table!r}."]
    return Sheet("row", f"the table {table!r}", header, _rows(path, table), notes)


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise DomainError(str(error)) from None


def _select(database: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    quoted = '"' + table.replace('"', '""') + '"'
    return database.execute(f"SELECT * FROM {quoted} NOT INDEXED")  # In rowid order.


def _rows(path: Path, table: str) -> Generator[tuple[int, list[str]]]:
    with _connect(path) as database:
        for number, row in enumerate(_select(database, table), 1):
            yield number, [cell if type(cell) is str else as_text(cell) for cell in row]


def _only_table(database: sqlite3.Connection, name: str, slots: Sequence[str]) -> str:
    def fits(table: str) -> bool:
        titles = database.execute("SELECT name FROM pragma_table_info(?)", [table])
        return header_rank([title for (title,) in titles], slots)[0] == len(slots)

    tables = [table for (table,) in database.execute(_TABLES)]
    fitting = list(filter(fits, tables)) or tables
    if len(fitting) != 1:
        choice = f"; name the domain after one of {listed(fitting, 20)}" if fitting else ""
        raise DomainError(f"no such table: {name}{choice}")
    return fitting[0]
