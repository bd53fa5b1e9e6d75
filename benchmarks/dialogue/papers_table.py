"""Prints our dialogue table beside the published one, and the papers' claims with intervals.

    python benchmarks/dialogue/papers_table.py results/dialogue-table results/dialogue-greedy

published.csv holds the figures of Chien and Hsu (2020).
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from scores import DOMAINS, SETTINGS, cell, finished_runs, plain, scores_of

from scme_tf.experiments.report.tables.markdown import print_table

NAMES = {
    "none": "DQN",
    "vime": "VIME",
    "icm": "CME",
    "eps-scme": "εSCME",
    "scme": "SCME",
    "scme-mi": "SCME-MI",
}
CLAIMS = [
    ("scme", "none"),
    ("scme", "vime"),
    ("scme", "icm"),
    ("eps-scme", "none"),
    ("scme-mi", "scme"),
    ("scme-mi", "none"),
    ("scme-mi", "vime"),
    ("scme-mi", "icm"),
]


def read_published():
    scores = {method: np.zeros((len(SETTINGS), len(DOMAINS), 2)) for method in NAMES}
    for row in csv.DictReader(Path(__file__).with_name("published.csv").read_text().splitlines()):
        place = int(row["env"]) - 1, list(DOMAINS).index(row["domain"])
        scores[row["method"].replace("dqn", "none")][place] = row["success_percent"], row["reward"]
    return scores


def while_learning(runs, method):
    """The mean of all of a run's tests, which is higher the sooner it learns."""
    tests = range(len(runs[0].curve["success"]))
    return np.mean([scores_of(runs, method, evaluation=test) for test in tests], 0)


def print_beside_published(runs):
    ours, published = {method: scores_of(runs, method) for method in NAMES}, read_published()
    print_table(
        ["Mean over the 18 tasks", "Ours", "Published"],
        [[name, cell(ours[method]), plain(published[method])] for method, name in NAMES.items()],
    )
    print_table(
        ["Difference", "Ours", "Published", "Tasks where the first has more reward"],
        [
            [
                f"{NAMES[a]} − {NAMES[b]}",
                cell(ours[a] - ours[b], "+", 2),
                " / ".join(f"{gap:+.1f}" for gap in (published[a] - published[b]).mean((0, 1))),
                f"{((ours[a] - ours[b])[..., 1].mean(2) > 0).sum()} of 18",
            ]
            for a, b in CLAIMS
        ],
    )
    print_table(
        ["Task", *NAMES.values()],
        [
            [
                f"{setting} {domain}",
                *(f"{plain(ours[m][i, j])}<br>*{plain(published[m][i, j])}*" for m in NAMES),
            ]
            for i, setting in enumerate(SETTINGS)
            for j, domain in enumerate(DOMAINS)
        ],
    )


def print_beside_control(runs, greedy):
    measures = (scores_of, while_learning)
    names = {**NAMES, "greedy": "greedy DQN"}
    scores = {method: [measure(runs, method) for measure in measures] for method in NAMES}
    scores["greedy"] = [measure(greedy, "none") for measure in measures]
    pairs = [*((method, "greedy") for method in NAMES), ("scme", "vime"), ("scme", "icm")]
    print_table(
        ["Mean over the 18 tasks", "Last test", "All ten tests"],
        [["Greedy DQN", *map(cell, scores["greedy"])]]
        + [
            [
                f"{names[a]} − {names[b]}",
                *(cell(gaps, "+", 2) for gaps in np.subtract(scores[a], scores[b])),
            ]
            for a, b in pairs
        ],
    )


def is_greedy_dqn(run):
    return run.agent == "dqn" and float(run.settings["dqn.epsilon"]) == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", help="the runs of sweeps/dialogue-table.gin")
    parser.add_argument("control", nargs="?", help="the runs of sweeps/dialogue-greedy.gin")
    folders = parser.parse_args()
    runs = finished_runs(folders.table, NAMES)
    seeds = {run.seed for run in runs}
    if folders.control:
        greedy = [run for run in finished_runs(folders.control, ["none"]) if run.seed in seeds]
        if {run.seed for run in greedy if is_greedy_dqn(run)} != seeds:
            parser.error(f"{folders.control} lacks DQN with epsilon 0 on seeds {sorted(seeds)}.")
    print(f"{len(runs):,} runs, on {len(seeds)} seeds.\n")
    print_beside_published(runs)
    if folders.control:
        print_beside_control(runs, greedy)
