"""Prints how soon and how well each agent solves its task, from the runs under some folders."""

import itertools
import statistics
import sys

from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.statistics import mean_of_seeds

SOLVED = {"CartPole-v1": ("return", 475), "Pendulum-v1": ("return", -200)}


def group(run):
    paired = run.settings["Run.environment_pays"] == "True"
    return run.env, run.agent, run.curiosity + ", environment pays" * paired


print("| Task | Agent | Bonus | Steps needed | Final | Solved at the end |\n" + "|---" * 6 + "|")
runs = sorted(
    (run for root in sys.argv[1:] for run in find_runs(root) if run.is_finished), key=group
)
for (env, agent, method), members in itertools.groupby(runs, group):
    name, threshold = SOLVED.get(env, ("success", 0.85))
    seeds, factor = list(members), 100 if name == "success" else 1
    curves = [zip(run.curve["steps"], run.curve[name], strict=True) for run in seeds]
    needed = [
        next((t / 1000 for t, score in curve if score >= threshold), float("inf"))
        for curve in curves
    ]
    finals = [run.evaluation[name] for run in seeds]
    final = mean_of_seeds([factor * score for score in finals], 0.95)
    print(
        f"| {env.removeprefix('dialogue/')} | `{agent}` | {method}",
        f"{statistics.median(needed):.0f}k ({min(needed):.0f} to {max(needed):.0f})",
        f"{final.value:.1f}"
        + (f" ± {final.interval[1] - final.value:.1f}" if final.interval else ""),
        f"{sum(score >= threshold for score in finals)} of {len(seeds)} |",
        sep=" | ",
    )
