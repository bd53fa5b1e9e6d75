"""Tests each slot-dqn policy on the other two domains, and the handcrafted policy beside it.

    python benchmarks/dialogue/cross_test.py runs/slot-dqn DATA_DIR results/slot-dqn/cross-test.csv

The first folder is that of sweeps/slot-dqn.gin. Each test is what `scme-evaluate` does.
"""

import csv
import sys
from pathlib import Path

from scores import DOMAINS, finished_runs

import scme_tf
from scme_tf.runs.choices import Choices
from scme_tf.runs.fixed_policies import evaluate_fixed_policy
from scme_tf.runs.gin_table import GinTable

root, data_dir, output = sys.argv[1:]
rows = [["policy", "env", "seed", "success", "return"]]
for run in finished_runs(root, ["none"]):
    setting, _, trained_on = run.env.partition("-")
    table = GinTable(Choices(run.env, seed=run.seed, data_dir=data_dir).resolve())
    tests = [("handcrafted", run.env, evaluate_fixed_policy("handcrafted", table))]
    for env in (f"{setting}-{domain}" for domain in DOMAINS.values()):
        scores = run.evaluation
        if env != run.env:
            scores = scme_tf.load(Path(root, run.folder), env).evaluate()
        tests.append((trained_on, env, scores))
    rows += [[policy, env, run.seed, s["success"], s["return"]] for policy, env, s in tests]
with open(output, "w", newline="") as file:
    csv.writer(file, lineterminator="\n").writerows(rows)
