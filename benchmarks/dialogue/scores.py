"""Dialogue scores as `[setting, domain, seed, 2]` arrays of success in percent and reward."""

import sys

import numpy as np

from scme_tf.common.errors import UsageError
from scme_tf.experiments.report.metrics import CUT_OFF
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.statistics import t_margin

SETTINGS = (1, 2, 3, 4, 5, 6)
DOMAINS = {"CR": "CamRestaurants", "SFR": "SFRestaurants", "LAP": "Laptops11"}


def task(setting, domain):
    return f"dialogue/env{setting}-{DOMAINS[domain]}"


def finished_runs(folder, methods, settings=SETTINGS):
    """Of the seeds that have finished every task with every method, so that seeds pair up."""
    cells = sorted((task(s, d), method) for s in settings for d in DOMAINS for method in methods)
    try:
        found = find_runs(folder)
    except UsageError as error:
        sys.exit(str(error))
    runs = [run for run in found if run.is_finished and (run.env, run.curiosity) in cells]
    for run in runs:
        if any(run.curve.get(CUT_OFF, ())):
            sys.exit(f"Test dialogues of {run.folder} were cut off, so it is no benchmark run.")
    seeds = {
        seed
        for seed in {run.seed for run in runs}
        if sorted((run.env, run.curiosity) for run in runs if run.seed == seed) == cells
    }
    if len(seeds) < 2:
        sys.exit(
            f"Intervals need two seeds with one finished run of each task and of each of "
            f"{', '.join(methods)}. {folder} has {len(seeds)}."
        )
    return [run for run in runs if run.seed in seeds]


def scores_of(runs, method, settings=SETTINGS, evaluation=-1):
    curves = {(run.env, run.seed): run.curve for run in runs if run.curiosity == method}
    tasks = [task(setting, domain) for setting in settings for domain in DOMAINS]
    seeds = sorted({seed for _, seed in curves})
    chosen = [curves[name, seed] for name in tasks for seed in seeds]
    pairs = [(100 * curve["success"][evaluation], curve["return"][evaluation]) for curve in chosen]
    return np.reshape(pairs, (len(settings), len(DOMAINS), len(seeds), 2))


def cell(scores, sign="", digits=1):
    """`[..., seed, 2]` scores, averaged within each seed, with a 95% t interval over the seeds."""
    seeds = scores.reshape(-1, *scores.shape[-2:]).mean(0)
    pairs = zip(seeds.mean(0), t_margin(seeds, 0.95), strict=True)
    return " / ".join(f"{mean:{sign}.{digits}f} ± {margin:.{digits}f}" for mean, margin in pairs)


def plain(scores):
    """The mean of `[..., 2]` scores."""
    return " / ".join(f"{mean:.1f}" for mean in scores.reshape(-1, 2).mean(0))
