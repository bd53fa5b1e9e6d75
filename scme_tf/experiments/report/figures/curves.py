"""Learning curves: of one run, or of several methods' seeds."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from scme_tf.experiments.report import statistics
from scme_tf.experiments.report.figures import canvas
from scme_tf.experiments.report.figures.canvas import Style
from scme_tf.experiments.report.metrics import CUT_OFF, SHARES, when_absent
from scme_tf.experiments.report.study import Method, Study

Curve = Mapping[str, Sequence[Any]]  # The columns of `metrics.jsonl`: numbers, or None for none.

_UNFINISHED: Style = {"ls": ":", "linewidth": 1, "marker": ".", "markersize": 4, "markevery": [-1]}
_THIN: Style = {"linewidth": 0.6, "alpha": 0.35}
_CROSS: Style = {"linestyle": "", "marker": "x", "markersize": 8, "markeredgewidth": 1.5}


@dataclasses.dataclass(frozen=True)
class Seeds:
    """The runs that share a colour."""

    label: str
    style: Style
    finished: Sequence[Curve]
    unfinished: Sequence[Curve] = ()

    @property
    def has_cut_off(self) -> bool:
        return any(any(curve.get(CUT_OFF, ())) for curve in (*self.finished, *self.unfinished))


def seeds_of(study: Study, task: str, method: Method, style: Style) -> Seeds:
    runs = [run for run in study.started(task, method) if run.curve]
    finished = [run.curve for run in runs if run.is_finished]
    return Seeds(str(method), style, finished, [run.curve for run in runs if not run.is_finished])


def of_task(
    study: Study, task: str, metrics: Sequence[str], styles: Mapping[str, Style], confidence: float
) -> Figure:
    methods = [seeds_of(study, task, method, styles[str(method)]) for method in study.methods]
    started = [seeds for seeds in methods if seeds.finished or seeds.unfinished]
    units = {run.budget[0] for run in study.runs_of(task) if run.budget}
    return figure(task, started, metrics, units.pop() if len(units) == 1 else "steps", confidence)


@canvas.house_style()
def figure(
    title: str,
    methods: Sequence[Seeds],
    metrics: Sequence[str],
    unit: str,
    confidence: float | None = None,
) -> Figure:
    """A panel for each metric, and one for the share of episodes that were cut off, if any were."""
    if any(seeds.has_cut_off for seeds in methods):
        metrics = [*metrics, CUT_OFF]
    handles, labels = legend(methods)
    height = max(2.2, (canvas.LINE_HEIGHT + 0.03) * sum(text.count("\n") + 1 for text in labels))
    right = 0.8 + canvas.text_width(labels)
    page, panels = canvas.panels(title, len(metrics), (3.4, height), 0.75, 0.8, right)
    for axes, metric in zip(panels, metrics, strict=True):
        draw(axes, methods, metric, unit, confidence)
        name = "episodes cut off" if metric == CUT_OFF else metric
        axes.set(xlabel=f"training {unit}", ylabel=canvas.wrap(f"test {name}", 36), xlim=(0, None))
        axes.locator_params(nbins=7, steps=[1, 2, 5, 10])
        axes.grid()
    panels[-1].legend(handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), borderpad=0)
    return page


def legend(methods: Sequence[Seeds]) -> tuple[list[Line2D], list[str]]:
    """The handles and labels for all that `draw` draws."""
    styles = {seeds.label: seeds.style for seeds in methods}
    if any(seeds.unfinished for seeds in methods):
        styles["unfinished run"] = {"color": "#888888", "linestyle": ":"}
    if any(seeds.has_cut_off for seeds in methods):
        styles["episodes cut off"] = {"color": "#888888", **_CROSS}
    handles = [Line2D([], [], **style) for style in styles.values()]
    return handles, [canvas.wrap(label, 40) for label in styles]


def draw(
    axes: Axes,
    methods: Sequence[Seeds],
    metric: str,
    unit: str,
    confidence: float | None,
    until: float = 0,
) -> None:
    """Each method's mean over its finished seeds, and each unfinished run as a dotted line.

    A cross marks every evaluation in which episodes were cut off.

    Args:
        unit: Of the x axis: `steps` or `episodes` of training.
        confidence: Of a band around the mean. None draws each seed as a thin line instead.
        until: Means keep their last value up to here.
    """
    position = "steps" if unit == "steps" else "train_episodes"

    def column(curve: Curve, name: str) -> tuple[Sequence[float], Sequence[float]]:
        """The evaluations that have a value: their places, and those values."""
        values = curve.get(name) or [when_absent(name)] * len(curve[position])
        known = [(x, y) for x, y in zip(curve[position], values, strict=True) if y is not None]
        return [x for x, _ in known], [y for _, y in known]

    def mark_cut_off(curves: Sequence[Curve], line: tuple, colour: str) -> None:
        evaluations = (
            pair for curve in curves for pair in zip(*column(curve, CUT_OFF), strict=True)
        )
        if metric != CUT_OFF and (places := [place for place, share in evaluations if share]):
            axes.plot(places, np.interp(places, *line), color=colour, clip_on=False, **_CROSS)

    for seeds in methods:
        colour = seeds.style["color"]
        for curve in seeds.unfinished:
            if (line := column(curve, metric))[0]:
                axes.plot(*line, color=colour, **_UNFINISHED)
                mark_cut_off([curve], line, colour)
        if finished := [line for curve in seeds.finished if (line := column(curve, metric))[0]]:
            grid, values = statistics.on_common_grid(finished, until)
            if len(finished) > 1 and confidence:
                _draw_band(axes, grid, values, confidence, colour)
            elif len(finished) > 1:
                for line in finished:
                    axes.plot(*line, **seeds.style | _THIN)
            dots: Style = {"marker": "o" if len(grid) == 1 else "", "markersize": 4}
            axes.plot(grid, values.mean(axis=0), **dots | seeds.style)
            mark_cut_off(seeds.finished, (grid, values.mean(axis=0)), colour)
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    if metric in SHARES:
        axes.set_ylim(-0.02, 1.02)
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))


def _draw_band(
    axes: Axes, grid: np.ndarray, values: np.ndarray, confidence: float, colour: str
) -> None:
    """Student's interval for the mean of `[seeds, X]` values."""
    mean, margin = values.mean(axis=0), statistics.t_margin(values, confidence)
    # Two seeds can give a band many times as wide as the data. It must not set the scale.
    axes.update_datalim([(grid[0], values.min()), (grid[-1], values.max())])
    limits = axes.dataLim.frozen()
    axes.fill_between(grid, mean - margin, mean + margin, color=colour, alpha=0.14, linewidth=0)
    axes.dataLim.set(limits)
