"""Prints how soon each method solves each task, and draws the curves if given a file for them.

    python benchmarks/steps_to_solve.py results/exploration [curves.png]

A run that never reaches 90% success counts as its whole budget.
"""

import dataclasses
import math
import sys

from matplotlib import ticker
from matplotlib.figure import Figure

from scme_tf.experiments.report import statistics
from scme_tf.experiments.report.figures import canvas, curves
from scme_tf.experiments.report.metrics import cut_off_text
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.study import Study
from scme_tf.experiments.report.tables.markdown import print_table

OURS = "frontier"
UNSEEN = ["MiniGrid-UnlockPickup-v0", "sparse/Hanoi6", "sparse/SwingUp"]  # In its design.
APART = dict.fromkeys(UNSEEN, "Unseen task") | {"sparse/DoorKeyPixels": "From pixels"}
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


def with_cut_off(words, tasks, *compared):
    share = study.cut_off((task, method) for task in tasks for method in compared)
    return f"{words}, {cut_off_text(share)}" if share else words


def cell(task, method):
    runs = study.finished(task, method)
    if not runs:
        return "not run"
    logarithms = log_steps(task, method)
    if len(runs) > 2:
        steps = text(statistics.mean_of_seeds(logarithms, 0.95))
    else:  # An interval from two seeds would span orders of magnitude.
        steps = " and ".join(f"{math.exp(x):,.0f}k" for x in logarithms)
    return with_cut_off(f"{steps}, {sum(map(is_solved, runs))}/{len(runs)}", [task], method)


def over_tasks(tasks, statistic, *compared, **style):
    samples = [log_steps(task, method) for method in compared for task in tasks]
    if not all(samples):
        return "incomplete"
    estimate = statistics.stratified_bootstrap(statistic, samples, 0.95, 10_000)
    return with_cut_off(text(estimate, **style), tasks, *compared)


def difference(*samples):
    half = len(samples) // 2
    return statistics.mean(*samples[:half]) - statistics.mean(*samples[half:])


def seeds_of(task, method):
    style = canvas.method_styles(study)[str(method)] | {"linewidth": 2}
    return dataclasses.replace(curves.seeds_of(study, task, method, style), label=method.curiosity)


def draw_curves(path):
    """Each seed's test success and their mean. A run that has stopped keeps its last value."""
    figure = Figure((10, 5.6), layout="constrained")
    drawn = {task: [seeds_of(task, method) for method in methods] for task in study.tasks}
    for place, task in enumerate(study.tasks, 1):
        axes = figure.add_subplot(math.ceil(len(study.tasks) / 3), 3, place)
        end = max(run.budget[1] for run in study.runs_of(task))
        axes.set(xscale="log", xmargin=0)
        curves.draw(axes, drawn[task][::-1], "success", "steps", confidence=None, until=end)
        axes.set_title(task.replace("MiniGrid-", "").removesuffix("-v0"), size=10)
        axes.set_xlim(right=end)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    figure.supxlabel("training steps", size=10)
    figure.supylabel("test success", size=10)
    legend = curves.legend([seeds for own in drawn.values() for seeds in own])
    figure.legend(*legend, loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(path, dpi=110)


def rows_of(tasks):
    rows = [[task, *(cell(task, method) for method in methods)] for task in tasks]
    if len(tasks) == 1:
        return rows
    ours, *others = methods
    means = [over_tasks(tasks, statistics.mean, method) for method in methods]
    ratios = [over_tasks(tasks, difference, m, ours, digits=1, unit="x") for m in others]
    return [*rows, ["Geometric mean", *means], [f"Over `{ours.curiosity}`", "", *ratios]]


for title in ("Task", *dict.fromkeys(APART.values())):
    if tasks := [task for task in study.tasks if APART.get(task, "Task") == title]:
        print_table([title, *(f"`{method.curiosity}`" for method in methods)], rows_of(tasks))
if len(sys.argv) > 2:
    draw_curves(sys.argv[2])
