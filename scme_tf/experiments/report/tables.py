"""A table, as CSV and as Markdown. Whatever a name contains, it stays text in both."""

import csv
import dataclasses
import functools
import html
import io
import math
import re
from collections.abc import Sequence

from scme_tf.experiments.report.statistics import Estimate


@dataclasses.dataclass(frozen=True)
class Score:
    """A cell with an estimate in it."""

    estimate: Estimate
    is_best: bool = False


Cell = str | float | Score | None


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows of cells, with the words that explain them.

    Attributes:
        name: The stem of its files. Never a user's text.
        percent: Show scores as percentages. The CSV always has the plain values.
    """

    name: str
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    percent: bool = False

    @functools.cached_property
    def usual_seeds(self) -> int:
        scores = [cell for row in self.rows for cell in row if isinstance(cell, Score)]
        return max((score.estimate.seeds for score in scores), default=0)

    @property
    def text_columns(self) -> list[bool]:
        indices = range(len(self.columns))
        return [any(isinstance(row[index], str) for row in self.rows) for index in indices]

    def show(self, cell: Cell) -> tuple[str, str]:
        """A cell's text, and the small print: its interval, and its seeds if they are fewer."""
        if cell is None:
            return "–", ""
        if isinstance(cell, str):
            return cell, ""
        if not isinstance(cell, Score):
            return (f"{cell:,}" if isinstance(cell, int) else f"{cell:.5g}"), ""
        estimate = cell.estimate
        size = max(map(abs, [estimate.value, *(estimate.interval or ())]))
        decimals = 0 if size >= 1000 else 1 if size >= 100 else 2 if size > 1 else 3
        if 0 < size < 0.01:
            decimals = 1 - math.floor(math.log10(size))

        def number(value: float) -> str:
            return f"{100 * value:.1f}" if self.percent else f"{value:,.{decimals}f}"

        value = number(estimate.value) + ("%" if self.percent else "")
        if estimate.interval is None:
            return value, "1 seed"
        seeds = f", {estimate.seeds} seeds" if estimate.seeds < self.usual_seeds else ""
        return value, " to ".join(map(number, estimate.interval)) + seeds

    def to_markdown(self) -> str:
        def text(cell: Cell) -> str:
            value, small_print = self.show(cell)
            value = _markdown_text(value)
            if isinstance(cell, Score) and cell.is_best:
                value = f"**{value}**"
            return f"{value} ({small_print})" if small_print else value

        rules = ["---" if is_text else "---:" for is_text in self.text_columns]
        rows = [map(text, self.columns), rules, *(map(text, row) for row in self.rows)]
        body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        return f"### {self.title}\n\n{body}\n{_markdown_text(self.caption)}\n"

    def to_csv(self) -> str:
        """A column of scores becomes five: the value, then low, high, seeds and best."""
        columns: list[Sequence] = []
        for index, name in enumerate(self.columns):
            cells = [row[index] for row in self.rows]
            if any(isinstance(cell, Score) for cell in cells):
                names = [name, *(f"{name} {part}" for part in ("low", "high", "seeds", "best"))]
                columns += zip(names, *map(_score_fields, cells), strict=True)
            else:
                columns.append([name, *cells])
        file = io.StringIO()
        csv.writer(file).writerows(map(_csv_field, row) for row in zip(*columns, strict=True))
        return file.getvalue()


def _score_fields(cell: Cell) -> list[float | None]:
    if not isinstance(cell, Score):
        return [None] * 5
    estimate = cell.estimate
    return [estimate.value, *(estimate.interval or (None, None)), estimate.seeds, int(cell.is_best)]


def _csv_field(value: str | float | None) -> str | float | None:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and re.match(r"[\t\r\n]|\s*[=+\-@]", value):
        return f"'{value}"
    return f"{value:.10g}" if isinstance(value, float) else value


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~])", r"\\\1", html.escape(" ".join(text.split()), quote=False))
