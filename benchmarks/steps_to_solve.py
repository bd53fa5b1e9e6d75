"""Prints how soon each method solves each task, and draws the curves if given a file for them.

    python benchmarks/steps_to_solve.py results/exploration [curves.png]

A run that never reaches 90% success counts as its whole budget.
"""

import math
import sys

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure

from scme_tf.experiments.report import plots, statistics
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.study import Study

OURS = "scme-plus"
study = Study(find_runs(sys.argv[1]))
methods = sorted(study.methods, key=lambda method: method.curiosity != OURS)


def is_solved(run):
    return run.evaluation.get("success", 0) >= 0.9


def log_steps(task, method):
    """Of each seed, in thousands."""
    runs = study.finished(task, method)
    return [math.log((r.used["steps"] if is_solved(r) else r.budget[1]) / 1000) for r in runs]


def text(estimate, digits=0, unit="k"):
    """An estimate of a logarithm, as a geometric mean with its interval."""
    logarithms = [estimate.value, *(estimate.interval or ())]
    value, *ends = (f"{math.exp(x):,.{digits}f}" for x in logarithms)
    return value + unit + (f" ({' to '.join(ends)})" if len(set(ends)) == 2 else "")


def cell(task, method):
    runs = study.finished(task, method)
    if not runs:
        return "not run"
    mean = statistics.mean_of_seeds(log_steps(task, method), 0.95)
    return f"{text(mean)}, {sum(map(is_solved, runs))}/{len(runs)}"


def over_tasks(statistic, *compared, **style):
    samples = [log_steps(task, method) for method in compared for task in study.tasks]
    if not all(samples):
        return "incomplete"
    return text(statistics.stratified_bootstrap(statistic, samples, 0.95, 10_000), **style)


def difference(*samples):
    half = len(samples) // 2
    return statistics.mean(*samples[:half]) - statistics.mean(*samples[half:])


def draw_curves(path):
    """Each seed's test success and their mean. A run that has stopped keeps its last value."""
    styles, figure = plots.method_styles(study), Figure((10, 5.6), layout="constrained")
    for place, task in enumerate(study.tasks, 1):
        axes = figure.add_subplot(math.ceil(len(study.tasks) / 3), 3, place)
        for method in [method for method in reversed(methods) if study.finished(task, method)]:
            runs, style = study.finished(task, method), styles[str(method)]
            curves = [(run.curve["steps"], run.curve["success"]) for run in runs]
            grid, seeds = statistics.on_common_grid(curves)
            for curve in curves:
                axes.plot(*curve, linewidth=0.6, alpha=0.35, **style)
            end = runs[0].budget[1]
            mean = np.pad(seeds.mean(0), (0, 1), "edge")
            axes.plot([*grid, end], mean, linewidth=2, label=method.curiosity, **style)
        axes.set_title(task.replace("MiniGrid-", "").removesuffix("-v0"), size=10)
        axes.set(xscale="log", xlim=(grid[0], end), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    figure.supxlabel("training steps", size=10)
    figure.supylabel("test success", size=10)
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles[::-1], labels[::-1], loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(path, dpi=110)


rows = [["Task", *(f"`{m.curiosity}`" for m in methods)], ["---"] * (len(methods) + 1)]
rows += [[task, *(cell(task, method) for method in methods)] for task in study.tasks]
rows += [["Geometric mean", *(over_tasks(statistics.mean, method) for method in methods)]]
ratios = [over_tasks(difference, m, methods[0], digits=1, unit="x") for m in methods[1:]]
rows += [[f"Over `{methods[0].curiosity}`", "", *ratios]]
print("\n".join(f"| {' | '.join(row)} |" for row in rows))
if len(sys.argv) > 2:
    draw_curves(sys.argv[2])
