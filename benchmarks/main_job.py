"""Times whole `scme-train` commands on Env 3 SFR, start-up and evaluations included."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from scme_tf.experiments.report.statistics import t_margin


def measure(seed, domain, data_flags):
    with tempfile.TemporaryDirectory() as folder:
        flags = [
            f"--root_dir={folder}",
            f"--env=dialogue/env3-{domain}",
            f"--seed={seed}",
            *data_flags,
        ]
        flags += ["--agent=dqn", "--curiosity=scme-mi", "--episodes=10000"]
        process = subprocess.Popen(
            [Path(sys.executable).with_name("scme-train"), *flags], stdout=subprocess.DEVNULL
        )
        usage = os.wait4(process.pid, 0)[2]
        result = json.loads(Path(folder, "result.json").read_text())
    return {
        "success %": 100 * result["evaluation"]["success"],
        "reward": result["evaluation"]["return"],
        "dialogues per CPU second": result["used"]["episodes"] / (usage.ru_utime + usage.ru_stime),
        "peak MB": usage.ru_maxrss / (2**10 if sys.platform == "linux" else 2**20),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data_dir", help="PyDial's data; without it, Hotels stands in for SFRestaurants"
    )
    parser.add_argument("--seeds", type=int, default=5)
    flags = parser.parse_args()
    task = ("SFRestaurants", [f"--data_dir={flags.data_dir}"]) if flags.data_dir else ("Hotels", [])
    runs = [measure(seed, *task) for seed in range(flags.seeds)]
    for name in runs[0]:
        values = [run[name] for run in runs]
        margin = t_margin(np.array(values), 0.95)
        print(
            f"{name}: {statistics.fmean(values):.1f} ± {margin:.1f}; each seed:",
            *(f"{v:.1f}" for v in values),
        )


if __name__ == "__main__":
    main()
