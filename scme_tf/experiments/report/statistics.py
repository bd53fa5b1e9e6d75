"""Estimates from a few seeds, with confidence intervals (after Agarwal et al. 2021).

A statistic takes one `[..., seeds]` array for each task, and gives every task the same weight.
"""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

Statistic = Callable[..., np.ndarray]
MAX_CURVE_POINTS = 200


@dataclasses.dataclass(frozen=True)
class Estimate:
    """`seeds` is the fewest on any task behind the value. One seed gives no interval."""

    value: float
    interval: tuple[float, float] | None
    seeds: int


def t_margin(values: np.ndarray, confidence: float) -> np.ndarray:
    """Half the width of Student's interval for the mean of `[seeds, ...]`, of two seeds or more."""
    from scipy import stats  # Slow to import, and one run's learning curve has no use for it.

    seeds = len(values)
    quantile = stats.t.ppf((1 + confidence) / 2, seeds - 1)
    return quantile * values.std(axis=0, ddof=1) / np.sqrt(seeds)


def mean_of_seeds(values: Sequence[float], confidence: float) -> Estimate:
    """With Student's interval: on one task's few seeds, a bootstrap's is much too narrow."""
    centre = float(np.mean(values))
    if len(values) < 2:
        return Estimate(centre, None, 1)
    margin = float(t_margin(np.array(values, float), confidence))
    return Estimate(centre, (centre - margin, centre + margin), len(values))


def mean(*tasks: np.ndarray) -> np.ndarray:
    return np.mean([task.mean(axis=-1) for task in tasks], axis=0)


def interquartile_mean(*tasks: np.ndarray) -> np.ndarray:
    """The mean of the middle half of all runs. A run that straddles a quartile counts in part."""
    scores = np.concatenate(tasks, axis=-1)
    sizes = [task.shape[-1] for task in tasks]
    weights = np.repeat([1 / (size * len(tasks)) for size in sizes], sizes)
    order = np.argsort(scores, axis=-1)
    quantiles = np.clip(np.cumsum(weights[order], axis=-1), 0.25, 0.75)
    shares = np.diff(quantiles, axis=-1, prepend=0.25)
    return 2 * np.sum(shares * np.take_along_axis(scores, order, axis=-1), axis=-1)


def probability_of_improvement(*tasks: np.ndarray) -> np.ndarray:
    """How often a method's run beats the baseline's on a random task. A tie counts half.

    Args:
        tasks: The method's scores on the first task, then the baseline's, and so on.
    """
    signs = [
        np.sign(ours[..., :, None] - theirs[..., None, :]).mean(axis=(-2, -1))
        for ours, theirs in zip(tasks[::2], tasks[1::2], strict=True)
    ]
    return (np.mean(signs, axis=0) + 1) / 2


def stratified_bootstrap(
    statistic: Statistic, tasks: Sequence[ArrayLike], confidence: float, resamples: int
) -> Estimate:
    """The percentile interval from redrawing the seeds within each task. Always the same draws."""
    from scipy import stats

    samples = [np.asarray(task, float) for task in tasks]
    value, seeds = float(statistic(*samples)), min(map(len, samples))
    if seeds < 2:
        return Estimate(value, None, seeds)
    low, high = stats.bootstrap(
        samples,
        lambda *drawn, axis: statistic(*drawn),  # SciPy's axis is always the last.
        n_resamples=resamples,
        batch=1000,
        vectorized=True,
        confidence_level=confidence,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, (float(low), float(high)), seeds)


def winner(estimates: Sequence[Estimate]) -> Estimate | None:
    """The one whose interval lies above every other's, if all have one."""
    intervals = [estimate.interval for estimate in estimates if estimate.interval]
    if len(estimates) < 2 or len(intervals) < len(estimates):
        return None
    best = max(range(len(estimates)), key=lambda index: estimates[index].value)
    low, _ = intervals.pop(best)
    rival = max(high for _, high in intervals)
    return estimates[best] if low > rival and not np.isclose(low, rival, 1e-9, 0) else None


def on_common_grid(
    curves: Sequence[tuple[Sequence[float], Sequence[float]]], until: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Interpolates `(positions, values)` pairs; returns the `[X]` grid and `[curves, X]` values.

    The grid starts where every curve has begun. A curve that ends early keeps its last value,
    as dropping a run that stopped because it had solved its task would lower the mean. The grid
    ends with the longest curve, or at `until` if that is later.
    """
    longest = np.asarray(max((positions for positions, _ in curves), key=max), float)
    start = max(positions[0] for positions, _ in curves)
    grid = np.unique(np.maximum(longest, start))
    if len(grid) > MAX_CURVE_POINTS:
        grid = np.linspace(start, grid[-1], MAX_CURVE_POINTS)
    if until > grid[-1]:
        grid = np.append(grid, until)
    return grid, np.array([np.interp(grid, *curve) for curve in curves])
