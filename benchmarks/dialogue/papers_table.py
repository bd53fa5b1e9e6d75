"""Prints our dialogue table beside the published one, and the papers' claims with intervals.

    python benchmarks/dialogue/papers_table.py results/dialogue-table [results/dialogue-greedy]

The second folder adds the control with no bonus and no random actions.
published.csv holds the figures of Chien and Hsu (2020).
"""

import csv
import sys
from pathlib import Path

import numpy as np
from scores import DOMAINS, SETTINGS, cell, finished_runs, plain, print_table, scores_of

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
]


def while_learning(runs, method):
    """The mean of all of a run's tests, which is higher the sooner it learns."""
    tests = range(len(runs[0].curve["success"]))
    return np.mean([scores_of(runs, method, evaluation=test) for test in tests], 0)


runs = finished_runs(sys.argv[1])
seeds = {run.seed for run in runs}
ours = {method: scores_of(runs, method) for method in NAMES}
published = {method: np.zeros((len(SETTINGS), len(DOMAINS), 2)) for method in NAMES}
for row in csv.DictReader(Path(__file__).with_name("published.csv").read_text().splitlines()):
    place = int(row["env"]) - 1, list(DOMAINS).index(row["domain"])
    published[row["method"].replace("dqn", "none")][place] = row["success_percent"], row["reward"]

print(f"{len(runs):,} runs, on {len(seeds)} seeds.\n")
print_table(
    ["Mean over the 18 tasks", "Ours", "Published"],
    [[name, cell(ours[method]), plain(published[method])] for method, name in NAMES.items()],
)
print_table(
    ["Difference", "Ours", "Published", "Tasks where our reward is higher"],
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

if len(sys.argv) > 2:
    greedy = [run for run in finished_runs(sys.argv[2]) if run.seed in seeds]
    if {run.seed for run in greedy} != seeds:
        sys.exit(f"{sys.argv[2]} has not finished all of the seeds {sorted(seeds)}.")
    control = {measure: measure(greedy, "none") for measure in (scores_of, while_learning)}
    print_table(
        ["Mean over the 18 tasks", "Last test", "All ten tests"],
        [["Greedy DQN", *map(cell, control.values())]]
        + [
            [
                f"{name} − greedy DQN",
                *(cell(measure(runs, method) - base, "+", 2) for measure, base in control.items()),
            ]
            for method, name in NAMES.items()
        ],
    )
