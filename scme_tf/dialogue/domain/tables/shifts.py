"""Finds a row whose cells have slipped sideways, which its length hides if rows can be short."""

from collections import Counter

from .cells import blanks, doubtful_values, is_number

_ANY_NUMBER = "0"


def find_shifted(rows: list[list[str]], lengths: list[int]) -> int | None:
    """The first row with strays: cells that are rare in their column and usual in another.

    It takes two that are equally far from home, or a word that ends a short row too early.
    `lengths` are the short rows' lengths before they were padded, and 0 for the others.
    """
    words = set().union(*rows)
    kinds = {cell: _ANY_NUMBER if is_number(cell) else cell for cell in words}
    kinds |= dict.fromkeys(blanks("", words) | doubtful_values(words), "")  # At home anywhere.
    counts = [Counter(filter(None, map(kinds.get, cells))) for cells in zip(*rows, strict=True)]
    home: dict[str, tuple[int, int]] = {}
    for column, own in enumerate(counts):
        for kind, count in own.items():
            if count > 1:
                home[kind] = max(home.get(kind, (0, 0)), (count, column))
    strays = [
        {kind for kind, count in own.items() if count <= 2 and home.get(kind, (0,))[0] > 2 * count}
        for own in counts
    ]
    for at, (row, length) in enumerate(zip(rows, lengths, strict=True)):
        offsets = {
            column: home[kinds[cell]][1] - column
            for column, cell in enumerate(row)
            if kinds[cell] in strays[column]
        }
        ends_early = offsets.get(length - 1, 0) > 0 and not is_number(row[length - 1])
        if ends_early or len(set(offsets.values())) < len(offsets):
            return at
    return None
