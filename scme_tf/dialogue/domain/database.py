"""Queries on a domain's table. A set of rows is an integer whose bit i stands for row i."""

from collections.abc import Iterable

from ..acts import DONTCARE, NAME, Item
from ..memo import Memo
from .tables.table import Columns


class Database:
    """A table, indexed on demand.

    Attributes:
        columns: each slot's cells in row order.
        rows_with: the set of rows that match a `(slot, value)` item. `dontcare` matches all.
        first_row: the first row of each name.
    """

    def __init__(self, columns: Columns, constraint_slots: tuple[str, ...]):
        self.columns = columns
        self.names = columns[NAME]
        self.all_rows = (1 << len(self.names)) - 1
        self.rows_with = Memo(self._find_rows)
        self._constraint_slots = constraint_slots
        self._rows_like = Memo(self._find_rows_like, limit=1000)
        self._index = Memo(self._index_column)
        self.first_row = {name: rows[0] for name, rows in self._index[NAME].items()}

    def query(self, constraints: Iterable[Item]) -> int:
        rows = self.all_rows
        for item in constraints:
            rows &= self.rows_with[item]
        return rows

    def is_discriminable(self, rows: int, indifferent: list[str]) -> bool:
        """Whether `rows` differ in a constraint slot other than the `indifferent` ones."""
        if rows:
            for slot, alike in self._rows_like[rows.bit_length() - 1]:
                if rows & alike != rows and slot not in indifferent:
                    return True
        return False

    def _find_rows_like(self, row: int) -> list[tuple[str, int]]:
        slots = self._constraint_slots
        return [(slot, self.rows_with[slot, self.columns[slot][row]]) for slot in slots]

    def _index_column(self, slot: str) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for row, value in enumerate(self.columns[slot]):
            index.setdefault(value, []).append(row)
        return index

    def _find_rows(self, item: Item) -> int:
        slot, value = item
        if value == DONTCARE:
            return self.all_rows
        bits = bytearray(len(self.names) // 8 + 1)
        for row in self._index[slot].get(value, ()):
            bits[row // 8] |= 1 << row % 8
        return int.from_bytes(bits, "little")


def row_numbers(rows: int) -> list[int]:
    return [row for row, bit in enumerate(reversed(f"{rows:b}")) if bit == "1"]
