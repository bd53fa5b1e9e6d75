"""What a cell's text is: a number, a way to write "nothing", or a value."""

import re
from collections import Counter
from collections.abc import Iterable

_NUMBER = re.compile(r"[^\w\s]{0,2} ?\d[\d.,' ]*(?:[^\w\s]|eur|usd|gbp|chf|kr|kg|pcs|items)?")
_BLANK = re.compile(
    r"[-–—?]+|n\s?[/.\\]\s?a\.?|<na>|[(<\[](?:blank|empty|null|none)[)>\]]|\\n|null|nan"
    r"|#(?:n/a|value!|ref!|div/0!|name\?|num!|null!)|not applicable"
)
_DOUBTFUL = frozenset({"none", "nil", "unknown", "na"})
_REGIONS = frozenset({"eu", "emea", "apac", "latam", "europe", "asia"})
_CODED = re.compile(r"region|countr|continent|market|territor|element|symbol")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def blanks(title: str, values: set[str]) -> set[str]:
    """Those of a column's values that stand for an empty cell.

    `none` and its like can be real, as a lining is. They count only in a column that writes
    "nothing" in two other ways. `na` is real among codes, such as `eu` or the sodium of `ca, mg`.
    """
    found = set(filter(_BLANK.fullmatch, values))
    if "+" in values:
        found.discard("-")
    others = values - found - _DOUBTFUL - {""}
    are_codes = all(len(value) == 2 and value.isalpha() for value in others)
    doubtful = values & _DOUBTFUL
    if are_codes or _CODED.search(title) or not _REGIONS.isdisjoint(others):
        doubtful.discard("na")
    return found | (doubtful if len(found) > 1 else doubtful & {"na"})


def doubtful_values(values: set[str]) -> set[str]:
    return values & _DOUBTFUL


def told_apart(words: list[str], taken: Iterable[str] = ()) -> list[str]:
    """Repeats become `word #2` and so on, as does a word that is `taken`."""
    known, seen, distinct = set(words), Counter(taken), []
    for word in words:
        seen[word] += 1
        while seen[word] > 1 and f"{word} #{seen[word]}" in known:
            seen[word] += 1
        distinct.append(word if seen[word] == 1 else f"{word} #{seen[word]}")
    return distinct
