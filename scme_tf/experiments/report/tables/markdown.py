"""Markdown tables, for the report and the benchmarks. Cells are Markdown: `escape` users' text."""

import html
import re
from collections.abc import Container, Iterable, Sequence


def escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~])", r"\\\1", html.escape(" ".join(text.split()), quote=False))


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def header(titles: Sequence[str], right_aligned: Container[int] = ()) -> str:
    rules = ("---:" if index in right_aligned else "---" for index in range(len(titles)))
    return f"{row(titles)}\n{row(rules)}"


def print_table(titles: Sequence[str], rows: Iterable[Iterable[str]]) -> None:
    """Prints each row as soon as it is known, and then an empty line."""
    print(header(titles))
    for cells in rows:
        print(row(cells), flush=True)
    print()
