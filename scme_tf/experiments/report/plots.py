"""The report's figures, as PNG. Layouts are in inches, as automatic layout draws twice."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from scme_tf.experiments.report import statistics
from scme_tf.experiments.report.comparisons import SHARES
from scme_tf.experiments.report.embedding import Embedding
from scme_tf.experiments.report.records import RunRecord
from scme_tf.experiments.report.study import NO_BONUS, SCORES, Study
from scme_tf.experiments.report.tables import Score, Table

_DPI = 130
_STYLE = {
    "text.parse_math": False,  # Names are text, dollar signs and all.
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}
# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b3fb5", "#8c6d31")
_GREY = "#333333"
_DASHES = ("-", "--", "-.", (0, (6, 1, 1, 1, 1, 1)))
_LINE_HEIGHT, _LETTER_WIDTH = 0.17, 0.075

Styles = dict[str, dict[str, Any]]


def method_styles(study: Study) -> Styles:
    """Each method's colour and dashes, the same in every figure. No bonus is grey."""
    plain = [str(method) for method in study.methods if method.curiosity == NO_BONUS]
    curious = [str(method) for method in study.methods if method.curiosity != NO_BONUS]
    return {
        name: {
            "color": colours[index % len(colours)],
            "linestyle": _DASHES[index // len(colours) % len(_DASHES)],
        }
        for names, colours in ((plain, [_GREY]), (curious, _COLOURS))
        for index, name in enumerate(names)
    }


@contextlib.contextmanager
def _house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@_house_style()
def learning_curves(study: Study, task: str, styles: Styles, confidence: float) -> bytes:
    """The mean of the finished seeds with its band, and each unfinished run as a dotted line."""
    metrics = [metric for metric in SCORES if study.has(task, metric)]
    units = {run.budget[0] for run in study.runs_of(task) if run.budget}
    unit = units.pop() if len(units) == 1 else "steps"
    lines = {str(m): [run for run in study.started(task, m) if run.curve] for m in study.methods}
    lines = {name: runs for name, runs in lines.items() if runs}
    legend = [(Line2D([], [], **styles[name]), _wrap(name, 40)) for name in lines]
    if not all(run.is_finished for runs in lines.values() for run in runs):
        legend.append((Line2D([], [], color="#888888", linestyle=":"), "unfinished run"))
    handles, labels = zip(*legend, strict=True)

    height = max(2.2, (_LINE_HEIGHT + 0.03) * sum(label.count("\n") + 1 for label in labels))
    right = 0.8 + _width(labels)
    figure, panels = _panels(task, len(metrics), (3.4, height), left=0.75, gap=0.8, right=right)
    for axes, metric in zip(panels, metrics, strict=True):
        for name, runs in lines.items():
            _draw_seeds(axes, runs, metric, unit, confidence, styles[name])
        axes.set(xlabel=f"training {unit}", ylabel=f"test {metric}", xlim=(0, None))
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        axes.locator_params(nbins=7, steps=[1, 2, 5, 10])
        axes.grid()
        if metric in SHARES:
            axes.set_ylim(-0.02, 1.02)
            axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    panels[-1].legend(handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), borderpad=0)
    return _png(figure)


def _draw_seeds(
    axes: Axes,
    runs: Sequence[RunRecord],
    metric: str,
    unit: str,
    confidence: float,
    style: dict[str, Any],
) -> None:
    finished = []
    for run in runs:
        positions = run.positions(unit)
        values = run.curve.get(metric, [0.0] * len(positions))
        if run.is_finished:
            finished.append((positions, values))
        else:
            dots: dict[str, Any] = {"marker": ".", "markersize": 4, "markevery": [-1]}
            axes.plot(positions, values, linestyle=":", linewidth=1, color=style["color"], **dots)
    if finished:
        grid, seeds = statistics.on_common_grid(finished)
        mean = seeds.mean(axis=0)
        axes.plot(grid, mean, marker="o" if len(grid) == 1 else "", markersize=4, **style)
        if len(finished) > 1:
            margin = statistics.t_margin(seeds, confidence)
            # Two seeds can give a band many times as wide as the data. It must not set the scale.
            axes.update_datalim([(grid[0], seeds.min()), (grid[0], seeds.max())])
            limits = axes.dataLim.frozen()
            band = {"color": style["color"], "alpha": 0.14, "linewidth": 0}
            axes.fill_between(grid, mean - margin, mean + margin, **band)
            axes.dataLim.set(limits)


@_house_style()
def intervals(table: Table, styles: Styles, reference: float | None = None) -> bytes:
    """A panel for each column of scores, in a table that has a row for each method."""
    columns = [index for index, cell in enumerate(table.rows[0]) if isinstance(cell, Score)]
    labels = [_wrap(str(row[0]), 26) for row in table.rows]
    row_height = 0.1 + _LINE_HEIGHT * max(label.count("\n") + 1 for label in labels)
    size = (4.6 / len(columns), row_height * (len(labels) + 0.5))
    figure, panels = _panels(table.title, len(columns), size, 0.3 + _width(labels), 0.4, 0.3)
    for axes, column in zip(panels, columns, strict=True):
        for place, row in enumerate(table.rows):
            score, colour = row[column], styles[str(row[0])]["color"]
            assert isinstance(score, Score)
            if interval := score.estimate.interval:
                axes.hlines(place, *interval, color=colour, linewidth=8, alpha=0.4)
            axes.plot(score.estimate.value, place, "o", color=colour, markersize=5)
        axes.set(xlabel=table.columns[column], ylim=(len(labels) - 0.4, -0.6))
        axes.set_yticks(range(len(labels)), labels if axes is panels[0] else [""] * len(labels))
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 2.5, 5, 10])
        axes.grid(axis="x")
        if table.percent:
            axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        if reference is not None:
            axes.axvline(reference, color=_GREY, linestyle="--", linewidth=0.8)
            axes.set_xlim(-0.02, 1.02)
    return _png(figure)


@_house_style()
def latents(embedding: Embedding, title: str) -> bytes:
    figure, panels = _panels(title, 2, (2.7, 2.7), left=0.15, gap=0.15, right=1.15)
    low, high = np.percentile(embedding.bonus, [2, 98])  # Outliers would take the whole scale.
    order = np.argsort(embedding.bonus)
    panels[1].sharex(panels[0])
    panels[1].sharey(panels[0])
    sets = {"predicted": embedding.predicted, "actual": embedding.actual}
    for axes, (name, points) in zip(panels, sets.items(), strict=True):
        x, y = points[order].T
        dots = axes.scatter(x, y, c=embedding.bonus[order], s=9, vmin=low, vmax=high, linewidths=0)
        axes.set(xlabel=f"{name} next latent", xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
    bar = panels[1].inset_axes((1.05, 0, 0.045, 1))
    figure.colorbar(dots, cax=bar, label="raw bonus", extend="both", format="%.3g")
    return _png(figure)


def _panels(
    title: str, count: int, size: tuple[float, float], left: float, gap: float, right: float
) -> tuple[Figure, list[Axes]]:
    """A row of panels of one size under a title."""
    width = left + count * size[0] + (count - 1) * gap + right
    title = _wrap(title, int(width / 0.1))
    bottom, top = 0.5, 0.45 + 0.2 * title.count("\n")
    height = bottom + size[1] + top
    figure = Figure((width, height), _DPI)
    figure.text(0.1 / width, 1 - 0.1 / height, title, va="top", weight="bold", size=10.5)
    lefts = [left + index * (size[0] + gap) for index in range(count)]
    boxes = [(x / width, bottom / height, size[0] / width, size[1] / height) for x in lefts]
    return figure, [figure.add_axes(box) for box in boxes]


def _wrap(text: str, letters: int) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, letters, break_on_hyphens=False, max_lines=6, placeholder=" …")


def _width(labels: Sequence[str]) -> float:
    return _LETTER_WIDTH * max(len(line) for label in labels for line in label.split("\n"))


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()
