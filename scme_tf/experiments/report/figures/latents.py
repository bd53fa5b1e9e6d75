"""t-SNE of the latents that a forward model predicted and of those that followed."""

import dataclasses
import fnmatch
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from scme_tf.common.errors import UsageError, require
from scme_tf.experiments.report.figures import canvas
from scme_tf.experiments.report.records import RunRecord
from scme_tf.experiments.report.study import Method, Study

MIN_TRANSITIONS, MAX_TRANSITIONS = 2, 500


@dataclasses.dataclass(frozen=True)
class Embedding:
    """`[N, 2]` points in one plane, and each transition's `[N]` raw bonus."""

    predicted: np.ndarray
    actual: np.ndarray
    bonus: np.ndarray


def candidates(study: Study, patterns: Sequence[str] = ()) -> list[tuple[Method, RunRecord]]:
    """For each task and method, the first seed that has latents and whose folder matches."""

    def matches(run: RunRecord, pattern: str) -> bool:
        return pattern in run.folder or fnmatch.fnmatchcase(run.folder, f"*{pattern}*")

    for pattern in patterns:
        require(
            any(run.latents and run.is_finished and matches(run, pattern) for run in study.runs),
            f"No finished run with latents has {pattern!r} in its folder's path.",
        )
    chosen = []
    for task in study.tasks:
        for method in study.methods:
            chosen += [
                (method, run)
                for run in study.finished(task, method)
                if run.latents and (not patterns or any(matches(run, p) for p in patterns))
            ][:1]
    return chosen


def embed(path: Path) -> Embedding:
    """Embeds both sets together, so that a good prediction lands beside what it predicts."""
    from sklearn.manifold import TSNE  # Slow to import, and many reports have no use for it.
    from threadpoolctl import threadpool_limits

    predicted, actual, bonus = _read_latents(path)
    kept = np.random.default_rng(0).permutation(len(bonus))[:MAX_TRANSITIONS]
    latents = np.concatenate([predicted[kept], actual[kept]])
    perplexity = min(30, (len(latents) - 1) / 3)
    # The usual start, from principal components, divides by zero if the latents have collapsed.
    tsne = TSNE(perplexity=perplexity, init="random", random_state=0)
    with threadpool_limits(1):  # Beside a running sweep, its threads mostly wait for each other.
        points = tsne.fit_transform(latents)
    return Embedding(points[: len(kept)], points[len(kept) :], bonus[kept])


@canvas.house_style()
def figure(embedding: Embedding, title: str) -> Figure:
    page, panels = canvas.panels(title, 2, (2.7, 2.7), left=0.15, gap=0.15, right=1.15)
    low, high = np.percentile(embedding.bonus, [2, 98])  # Outliers would take the whole scale.
    order = np.argsort(embedding.bonus)
    panels[1].sharex(panels[0])
    panels[1].sharey(panels[0])
    sets = {"predicted": embedding.predicted, "actual": embedding.actual}
    for axes, (name, points) in zip(panels, sets.items(), strict=True):
        x, y = points[order].T
        dots = axes.scatter(x, y, c=embedding.bonus[order], s=9, vmin=low, vmax=high, linewidths=0)
        axes.set(xlabel=f"{name} next latent", xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
    bar = panels[1].inset_axes((1.05, 0, 0.045, 1))
    page.colorbar(dots, cax=bar, label="raw bonus", extend="both", format="%.3g")
    return page


def _read_latents(path: Path) -> list[np.ndarray]:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            arrays = [file[name].astype(np.float32) for name in ("predicted", "actual", "bonus")]
    except OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error:
        raise UsageError(f"{path.name} is damaged.") from None
    predicted, actual, bonus = arrays
    fits = predicted.ndim == 2 and predicted.shape == actual.shape and predicted.shape[1]
    require(fits and bonus.shape == predicted.shape[:1], f"{path.name} has the wrong shapes.")
    require(len(bonus) >= MIN_TRANSITIONS, f"{path.name} has too few transitions.")
    require(all(np.isfinite(x).all() for x in arrays), f"{path.name} has NaN or infinite values.")
    return arrays
