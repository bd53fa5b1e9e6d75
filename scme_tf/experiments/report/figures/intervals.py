"""A table's estimates as dots, with their intervals."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from scme_tf.experiments.report.figures import canvas
from scme_tf.experiments.report.figures.canvas import Style
from scme_tf.experiments.report.metrics import cut_off_text
from scme_tf.experiments.report.tables.table import Cell, Score, Table


@canvas.house_style()
def figure(table: Table, styles: Mapping[str, Style], reference: float | None = None) -> Figure:
    """A panel for each column of scores, in a table that has a row for each method."""
    columns = [index for index, cell in enumerate(table.rows[0]) if isinstance(cell, Score)]
    labels = [_label(str(row[0]), row[columns[0]]) for row in table.rows]
    row_height = 0.1 + canvas.LINE_HEIGHT * max(label.count("\n") + 1 for label in labels)
    size = (4.6 / len(columns), row_height * (len(labels) + 0.5))
    left = 0.3 + canvas.text_width(labels)
    page, panels = canvas.panels(table.title, len(columns), size, left, 0.4, 0.3)
    for axes, column in zip(panels, columns, strict=True):
        for place, row in enumerate(table.rows):
            score, colour = row[column], styles[str(row[0])]["color"]
            assert isinstance(score, Score)
            if interval := score.estimate.interval:
                axes.hlines(place, *interval, color=colour, linewidth=8, alpha=0.4)
            marker, marker_size = ("x", 7) if score.cut_off else ("o", 5)
            axes.plot(score.estimate.value, place, marker, color=colour, markersize=marker_size)
        axes.set(xlabel=table.columns[column], ylim=(len(labels) - 0.4, -0.6))
        axes.set_yticks(range(len(labels)), labels if axes is panels[0] else [""] * len(labels))
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 2.5, 5, 10])
        axes.grid(axis="x")
        if table.percent:
            axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        if reference is not None:
            axes.axvline(reference, color=canvas.GREY, linestyle="--", linewidth=0.8)
            axes.set_xlim(-0.02, 1.02)
    return page


def _label(method: str, score: Cell) -> str:
    assert isinstance(score, Score)
    return f"{canvas.wrap(method, 26)}\n{cut_off_text(score.cut_off)}".rstrip()
