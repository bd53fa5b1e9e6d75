"""Prints the exploration benchmark's table: python benchmarks/steps_to_solve.py results/exploration

A run that never reaches 90% success counts as its whole budget.
"""

import collections
import math
import statistics
import sys

from scme_tf.experiments.runs import find_runs
from scme_tf.experiments.statistics import mean_of_seeds


def is_solved(run):
    return run.evaluation.get("success", 0) >= 0.9


def steps(run):
    return run.used["steps"] if is_solved(run) else run.budget[1]


def cell(runs):
    """The geometric mean in thousands, its 95% interval, and the seeds that solved the task."""
    if not runs:
        return "not run"
    mean = mean_of_seeds([math.log(steps(run) / 1000) for run in runs], 0.95)
    interval = (
        " ({:,.0f} to {:,.0f})".format(*map(math.exp, mean.interval)) if mean.interval else ""
    )
    return f"{math.exp(mean.value):,.0f}k{interval}, {sum(map(is_solved, runs))}/{len(runs)}"


def overall(groups):
    if not all(groups):
        return "incomplete"
    means = [statistics.geometric_mean(map(steps, runs)) for runs in groups]
    return f"{statistics.geometric_mean(means) / 1000:,.0f}k"


cells = collections.defaultdict(list)
for run in find_runs(sys.argv[1]):
    if run.is_finished:
        cells[run.env, run.curiosity].append(run)
tasks, methods = (sorted(set(names)) for names in zip(*cells, strict=True))
rows = [["Task", *(f"`{method}`" for method in methods)], ["---"] * (len(methods) + 1)]
rows += [[task, *(cell(cells[task, method]) for method in methods)] for task in tasks]
rows += [["Geometric mean", *(overall([cells[t, m] for t in tasks]) for m in methods)]]
print("\n".join(f"| {' | '.join(row)} |" for row in rows))
