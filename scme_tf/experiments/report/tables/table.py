"""A table, as CSV, Markdown and LaTeX. Whatever a name contains, it stays text in each."""

import csv
import dataclasses
import functools
import io
import math
import re
from collections.abc import Sequence

from scme_tf.experiments.report.metrics import CUT_OFF, cut_off_text
from scme_tf.experiments.report.statistics import Estimate
from scme_tf.experiments.report.tables import latex, markdown


@dataclasses.dataclass(frozen=True)
class Score:
    """A cell with an estimate, and the shares of its episodes that were cut off or lacked it."""

    estimate: Estimate
    is_best: bool = False
    cut_off: float = 0.0
    missing: float = 0.0


Cell = str | float | Score | None


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows of cells, with the words that explain them.

    Attributes:
        name: What its files are named after.
        percent: Show scores as percentages. The CSV always has the plain values.
        lower_bounds: Episodes that were cut off could only have raised its scores.
    """

    name: str
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    percent: bool = False
    lower_bounds: bool = False

    @functools.cached_property
    def _scores(self) -> list[Score]:
        return [cell for row in self.rows for cell in row if isinstance(cell, Score)]

    @functools.cached_property
    def usual_seeds(self) -> int:
        return max((score.estimate.seeds for score in self._scores), default=0)

    @property
    def has_cut_off(self) -> bool:
        return any(score.cut_off for score in self._scores)

    @property
    def text_columns(self) -> list[bool]:
        indices = range(len(self.columns))
        return [any(isinstance(row[index], str) for row in self.rows) for index in indices]

    def show(self, cell: Cell) -> tuple[str, str]:
        """A cell's text, and the small print: its interval, fewer seeds, episodes lacking."""
        if cell is None:
            return "–", ""
        if isinstance(cell, str):
            return cell, ""
        if not isinstance(cell, Score):
            return (f"{cell:,}" if isinstance(cell, int) else f"{cell:.5g}"), ""
        value, small_print = self._show_estimate(cell.estimate)
        if cell.missing:
            small_print += f", {100 * cell.missing:.3g}% missing"
        if not cell.cut_off:
            return value, small_print
        note = cut_off_text(cell.cut_off)
        if self.lower_bounds and cell.cut_off == 1 and not cell.estimate.value:
            return "unknown", note
        return f"≥ {value}" if self.lower_bounds else value, f"{small_print}, {note}"

    def _show_estimate(self, estimate: Estimate) -> tuple[str, str]:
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
            value = markdown.escape(value)
            if isinstance(cell, Score) and cell.is_best:
                value = f"**{value}**"
            return f"{value} ({small_print})" if small_print else value

        numeric = [index for index, is_text in enumerate(self.text_columns) if not is_text]
        lines = [markdown.header([*map(text, self.columns)], right_aligned=numeric)]
        lines += [markdown.row(map(text, row)) for row in self.rows]
        title, caption = map(markdown.escape, (self.title, self.caption))
        return "\n".join([f"### {title}", "", *lines, "", caption, ""])

    def to_latex(self) -> str:
        """The small print goes under each row, which keeps the table narrow."""

        def texts(cell: Cell) -> tuple[str, str]:
            spell = latex.escape if isinstance(cell, str) else latex.number
            value, small_print = map(spell, self.show(cell))
            if isinstance(cell, Score) and cell.is_best:
                value = rf"\textbf{{{value}}}"
            return value, small_print and rf"{{\scriptsize {small_print}}}"

        rows = []
        for row in self.rows:
            values, notes = zip(*map(texts, row), strict=True)
            rows.append(latex.row(values) + f"[-0.5ex]\n{latex.row(notes)}[0.5ex]" * any(notes))
        note = latex.escape(f"{self.title}. {self.caption}")
        return latex.tabular(note, [*map(latex.escape, self.columns)], self.text_columns, rows)

    def to_csv(self) -> str:
        """A score is followed by low, high, seeds, best and, where needed, cut_off and missing."""
        parts = ["low", "high", "seeds", "best", *[CUT_OFF] * self.has_cut_off]
        parts += ["missing"] * any(score.missing for score in self._scores)
        columns: list[Sequence] = []
        for index, name in enumerate(self.columns):
            cells = [row[index] for row in self.rows]
            if any(isinstance(cell, Score) for cell in cells):
                names = [name, *(f"{name} {part}" for part in parts)]
                fields = (map(_score_fields(cell).get, ["value", *parts]) for cell in cells)
                columns += zip(names, *fields, strict=True)
            else:
                columns.append([name, *cells])
        file = io.StringIO()
        csv.writer(file).writerows(map(_csv_field, row) for row in zip(*columns, strict=True))
        return file.getvalue()


def _score_fields(cell: Cell) -> dict[str, float | None]:
    if not isinstance(cell, Score):
        return {}
    estimate = cell.estimate
    low, high = estimate.interval or (None, None)
    fields = {"value": estimate.value, "low": low, "high": high, "seeds": estimate.seeds}
    return fields | {"best": int(cell.is_best), CUT_OFF: cell.cut_off, "missing": cell.missing}


def _csv_field(value: str | float | None) -> str | float | None:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and re.match(r"[\t\r\n]|\s*[=+\-@]", value):
        return f"'{value}"
    return f"{value:.10g}" if isinstance(value, float) else value
