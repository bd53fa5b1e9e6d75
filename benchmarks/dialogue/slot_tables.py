"""Prints slot-dqn's tables: python benchmarks/dialogue/slot_tables.py results"""

import csv
import sys
from pathlib import Path

import numpy as np
from scores import DOMAINS, SETTINGS, cell, finished_runs, scores_of, task

from scme_tf.experiments.report.tables.markdown import print_table

METHODS = {"none": "No bonus", "scme-plus": "`scme-plus`"}
UNMASKED = (2, 4)

results = Path(sys.argv[1])
runs = finished_runs(results / "slot-dqn", METHODS)
with_bye = finished_runs(results / "slot-dqn-bye", METHODS, UNMASKED)
tests = list(csv.DictReader((results / "slot-dqn/cross-test.csv").read_text().splitlines()))


def tested(policy):
    """Of the handcrafted policy, or of those trained on one domain."""

    def seeds(env):
        rows = [row for row in tests if (row["policy"], row["env"]) == (policy, env)]
        return [(100 * float(row["success"]), float(row["return"])) for row in rows]

    return np.array([[seeds(task(setting, domain)) for domain in DOMAINS] for setting in SETTINGS])


def summary(method):
    lead = (final[method] - handcrafted)[..., 1].mean(2)
    early = scores_of(runs, method, evaluation=0)
    return [METHODS[method], cell(early), cell(final[method]), f"{(lead > 0).sum()} of 18"]


def by_task(settings, columns):
    return [
        [f"{setting} {domain}", *(cell(scores[i, j]) for scores in columns)]
        for i, setting in enumerate(settings)
        for j, domain in enumerate(DOMAINS)
    ]


final, handcrafted = {method: scores_of(runs, method) for method in METHODS}, tested("handcrafted")
print_table(
    ["Mean over the 18 tasks", "After 500", "After 4,000", "More reward than handcrafted"],
    [*map(summary, METHODS), ["Handcrafted", "", cell(handcrafted), ""]],
)
print("scme-plus less no bonus:", cell(final["scme-plus"] - final["none"], "+", 2), end="\n\n")
print_table(
    ["Task", *METHODS.values(), "Handcrafted"], by_task(SETTINGS, [*final.values(), handcrafted])
)

allowed = [scores_of(with_bye, method, UNMASKED) for method in METHODS]
masked = [scores_of(runs, method, UNMASKED) for method in METHODS]
means = [["Mean", *map(cell, allowed)], ["Mean with `bye` masked", *map(cell, masked)]]
print_table(["Task", *METHODS.values()], by_task(UNMASKED, allowed) + means)

across = {short: tested(domain) for short, domain in DOMAINS.items()}
print_table(
    ["Trained on", *(f"Tested on {domain}" for domain in DOMAINS)],
    [[name, *map(cell, scores.swapaxes(0, 1))] for name, scores in across.items()]
    + [["Handcrafted", *map(cell, handcrafted.swapaxes(0, 1))]],
)
