"""A header row, and how the rows below it are held to it."""

from collections.abc import Sequence

from ...acts import NAME
from ..ontology import DomainError
from .cells import told_apart
from .sheet import listed


class Header:
    """Picks the wanted cells out of each row.

    Args:
        place: where the header is, for messages.
        titles: its normalised cells.
        slots: the columns that it must have, once each.
        with_others: whether the other columns that have a title are wanted too.
        before: the header that this one replaces, whose order of columns is kept.

    Attributes:
        columns: the titles of the cells that `pick` returns.
        width: the number of cells up to the last wanted one.
        untitled: the positions without a title.
    """

    def __init__(
        self,
        place: str,
        titles: list[str],
        slots: Sequence[str],
        with_others: bool,
        before: Header | None = None,
    ):
        self._titles, self._known = titles, set(titles) - {""}
        self._slots, self._with_others = slots, with_others
        needed = dict.fromkeys([*slots, *[NAME] * bool(before and NAME in before.columns)])
        if missing := [slot for slot in needed if slot not in self._known]:
            found = listed(filter(None, titles), 50) or "nothing"
            raise DomainError(f"no column named {listed(missing, 50)}; {place} has {found}")
        if repeated := [slot for slot in slots if titles.count(slot) > 1]:
            raise DomainError(f"{place} has more than one column named {repeated[0]!r}")
        self._wanted = [
            at for at, title in enumerate(titles) if title and (with_others or title in slots)
        ]
        own = dict(zip(told_apart([titles[at] for at in self._wanted]), self._wanted, strict=True))
        self.columns: list[str] = list(dict.fromkeys([*(before.columns if before else ()), *own]))
        self.width = self._wanted[-1] + 1
        self.untitled = [at for at, title in enumerate(titles) if not title]
        self._order = [own.get(title, len(titles)) for title in self.columns]
        self._is_in_order = self._order == list(range(len(titles)))
        self._titled = max(at for at, title in enumerate(titles) if title) + 1
        self._full_length: int | None = None

    def is_repeated_by(self, row: list[str]) -> bool:
        """Whether the row is this header again, as in files that were joined."""
        first, titles = self._wanted[0], self._titles
        is_likely = len(row) >= self.width and row[first] == titles[first]
        return is_likely and all(row[at] == titles[at] for at in self._wanted)

    def is_replaced_by(self, row: list[str]) -> bool:
        """Whether the row is another header. An item can have `wifi` under the title `wifi`."""
        found = self._known.intersection(row)
        if len(found) < 2:
            return False
        in_place = {cell for cell, title in zip(row, self._titles, strict=False) if cell == title}
        if found <= in_place and self._titles[self._wanted[0]] not in found:
            return False
        return 2 * len(found) >= sum(map(bool, row)) or found.issuperset(self._slots)

    def pick(self, row: list[str]) -> list[str]:
        """The row's cells in the order of `columns`. Those that it lacks are empty."""
        length, expected = len(row), len(self._titles)
        if length > expected and any(row[self._titled :]):
            raise DomainError(f"has {length} cells, but the header has {expected}")
        if length >= expected and self._with_others:
            # An unquoted delimiter in a row that ends with an empty cell shows only in its length.
            self._full_length = self._full_length or length
            if length != self._full_length:
                raise DomainError(f"has {length} cells, but the rows before it {self._full_length}")
        if length == expected and self._is_in_order:
            return row
        return [row[at] if at < length else "" for at in self._order]
