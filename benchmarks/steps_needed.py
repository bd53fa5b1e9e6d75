"""Prints how soon and how well each agent solves its task, from the runs under some folders."""

import itertools
import statistics
import sys

from scme_tf.experiments.report.metrics import CUT_OFF, cut_off_text
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.statistics import mean_of_seeds
from scme_tf.experiments.report.tables.markdown import print_table

SOLVED = {"CartPole-v1": ("return", 475), "Pendulum-v1": ("return", -200)}


def group(run):
    paired = run.settings["Run.environment_pays"] == "True"
    return run.env, run.agent, run.curiosity + ", environment pays" * paired


def row(env, agent, method, seeds):
    name, threshold = SOLVED.get(env, ("success", 0.85))
    factor = 100 if name == "success" else 1
    curves = [zip(run.curve["steps"], run.curve[name], strict=True) for run in seeds]
    needed = [
        next((t / 1000 for t, score in curve if score >= threshold), float("inf"))
        for curve in curves
    ]
    finals = [run.evaluation[name] for run in seeds]
    final = mean_of_seeds([factor * score for score in finals], 0.95)
    cut_off = statistics.fmean(run.evaluation.get(CUT_OFF, 0) for run in seeds)
    return [
        env.removeprefix("dialogue/"),
        f"`{agent}`",
        method,
        f"{statistics.median(needed):.0f}k ({min(needed):.0f} to {max(needed):.0f})",
        f"{final.value:.1f}"
        + (f" ± {final.interval[1] - final.value:.1f}" if final.interval else "")
        + (f" ({cut_off_text(cut_off)})" if cut_off else ""),
        f"{sum(score >= threshold for score in finals)} of {len(seeds)}",
    ]


runs = [run for root in sys.argv[1:] for run in find_runs(root) if run.is_finished]
print_table(
    ["Task", "Agent", "Bonus", "Steps needed", "Final", "Solved at the end"],
    (row(*key, list(seeds)) for key, seeds in itertools.groupby(sorted(runs, key=group), group)),
)
