"""The tables that compare methods: on each task, and across tasks."""

import dataclasses
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from scme_tf.experiments.report import statistics
from scme_tf.experiments.report.metrics import GROWING, SCORES, SHARES
from scme_tf.experiments.report.statistics import Estimate
from scme_tf.experiments.report.study import NO_BONUS, Method, Study
from scme_tf.experiments.report.tables.table import Cell, Score, Table
from scme_tf.tasks import family_of
from scme_tf.training.info_metrics import MISSING, is_info_metric

FEW_SEEDS = 5  # Below this, a bootstrap interval is clearly too narrow.
_PROBABILITY = ""  # In place of a metric's name, so one that no metric can have.
_CUT_OFF_CAPTION = (
    " Episodes that were cut off reached Evaluation.max_episode_steps before the task ended them."
    " They count as far as they got, and their outcome is unknown."
)
_INFO_CAPTION = (
    " From the last info of each test episode. Episodes and seeds that lack it are left out."
    " No winner is marked, as more need not be better."
)
_TITLES = {
    "success": "Success",
    "distance": "Distance",
    "return": "Return",
    "length": "Episode length",
    "steps": "Training steps",
}


class Comparisons:
    """Only finished runs count. Each method returns None if it would have nothing to show."""

    def __init__(self, study: Study, confidence: float, resamples: int) -> None:
        self._study, self._confidence, self._resamples = study, confidence, resamples
        self._level = f"{100 * confidence:g}%"

    def by_task(self, metric: str) -> Table | None:
        study, tasks = self._study, self._tasks_with(metric)
        methods = self._methods_on(tasks)
        rows: list[list[Cell]] = []
        for task in tasks:
            cells = [self._mean(task, method, metric) for method in methods]
            can_win = metric in SCORES and task not in study.mixed_data
            rows.append([task, *_with_winner(cells, can_win)])
        if not rows:
            return None
        seeds = max(len(study.finished(task, method)) for task in tasks for method in methods)
        caption = "At the end of training. One seed gives no interval."
        if seeds > 1:
            caption = (
                f"At the end of training: the mean of {seeds} seeds, unless fewer are stated, "
                f"with its {self._level} Student's t interval."
            )
        columns = ["Task", *map(str, methods)]
        if is_info_metric(metric):
            return _table(
                f"metric-{metric}", metric, caption + _INFO_CAPTION, columns, rows, metric
            )
        return _table(metric, _TITLES[metric], caption, columns, rows, metric)

    def across_tasks(self, metric: str) -> Table | None:
        """The mean and the interquartile mean, on the tasks that every method has."""
        study, candidates = self._study, self._tasks_with(metric)
        methods = self._methods_on(candidates)
        if len(methods) < 2 and len(candidates) < 2:
            return None
        name, title = f"across-tasks-{metric}", _TITLES[metric]
        columns = ["Method", "Mean", "Interquartile mean"]
        tasks = [task for task in candidates if all(study.finished(task, m) for m in methods)]
        if not tasks:
            return Table(name, title, "No task has a finished run of every method.", columns, [])

        scores = [[np.array(study.finals(task, m, metric)) for m in methods] for task in tasks]
        caption = f"On {self._name_tasks(tasks)}"
        caption += ", as some method has no result on the rest." if tasks != candidates else "."
        if metric == "return" and not _share_a_scale(tasks):
            scores, title = [_normalised(task) for task in scores], "Normalised return"
            caption += " Scales differ, so on each task 0 is its worst run and 1 its best."
        by_method = list(zip(*scores, strict=True))
        cut_offs = [study.cut_off((task, method) for task in tasks) for method in methods]
        can_win = all(len(seeds) >= FEW_SEEDS for task in scores for seeds in task)
        means, middles = (
            _with_winner([*map(self._bootstrap, repeat(statistic), by_method, cut_offs)], can_win)
            for statistic in (statistics.mean, statistics.interquartile_mean)
        )
        rows = list(zip(map(str, methods), means, middles, strict=True))
        caption += self._explain_intervals(means)
        return _table(name, title, caption, columns, rows, metric)

    def improvement(self, metric: str) -> Table | None:
        """Each method against no bonus, on the tasks that both have."""
        study, candidates = self._study, self._tasks_with(metric)
        rows: list[list[Cell]] = []
        methods_on: dict[str, list[str]] = {}
        for method in self._methods_on(candidates):
            pairs = {task: other for task in candidates if (other := study.baseline(task, method))}
            if pairs:
                cells = [(task, m) for task in pairs for m in (method, pairs[task])]
                finals, cut_off = [study.finals(*c, metric) for c in cells], study.cut_off(cells)
                score = self._bootstrap(statistics.probability_of_improvement, finals, cut_off)
                baselines = "; ".join(dict.fromkeys(map(str, pairs.values())))
                rows.append([str(method), baselines, len(pairs), score])
            if method.curiosity != NO_BONUS:
                scope = f"On {self._name_tasks([*pairs])}" if pairs else "Without a baseline"
                methods_on.setdefault(scope, []).append(str(method))
        if not rows:
            return None
        caption = (
            f"The chance that a run ends with a higher {metric} than a run without a bonus, on a "
            "random task. Ties count half, so 50% means no difference."
        )
        for scope, names in methods_on.items():
            caption += f" {scope}: {', '.join(names)}." if len(methods_on) > 1 else f" {scope}."
        caption += self._explain_intervals([row[-1] for row in rows])
        title = f"{_TITLES[metric]}: probability of improving on no bonus"
        columns = ["Method", "Against", "Tasks", "Probability"]
        return _table(f"improvement-{metric}", title, caption, columns, rows, _PROBABILITY)

    def _tasks_with(self, metric: str) -> list[str]:
        keys = {metric, MISSING + metric}
        return [
            task
            for task in self._study.tasks
            if any(keys & {*run.used, *run.evaluation} for run in self._study.runs_of(task))
        ]

    def _methods_on(self, tasks: Sequence[str]) -> list[Method]:
        return [m for m in self._study.methods if any(self._study.finished(t, m) for t in tasks)]

    def _name_tasks(self, tasks: Sequence[str]) -> str:
        if len(tasks) == len(self._study.tasks) > 1:
            return "both tasks" if len(tasks) == 2 else f"all {len(tasks)} tasks"
        return ", ".join(tasks)

    def _mean(self, task: str, method: Method, metric: str) -> Score | None:
        values = self._study.finals(task, method, metric)
        if not values:
            return None
        estimate = statistics.mean_of_seeds(values, self._confidence)
        if estimate.interval and metric != "return" and not is_info_metric(metric):
            low, high = np.clip(estimate.interval, 0, 1 if metric in SHARES else np.inf).tolist()
            estimate = Estimate(estimate.value, (low, high), estimate.seeds)
        missing = self._study.missing(task, method, metric)
        return Score(estimate, cut_off=self._study.cut_off([(task, method)]), missing=missing)

    def _bootstrap(self, statistic: statistics.Statistic, tasks: Sequence, cut_off: float) -> Score:
        settings = self._confidence, self._resamples
        return Score(statistics.stratified_bootstrap(statistic, tasks, *settings), cut_off=cut_off)

    def _explain_intervals(self, cells: Sequence[Cell]) -> str:
        seeds = {cell.estimate.seeds for cell in cells if isinstance(cell, Score)}
        text = f" {self._level} stratified bootstrap intervals." if max(seeds) > 1 else ""
        if any(1 < count < FEW_SEEDS for count in seeds):
            text += f" Below {FEW_SEEDS} seeds they tend to be too narrow, so no winner is marked."
        return text + (" A task with one seed leaves no interval." if 1 in seeds else "")


def _table(
    name: str, title: str, caption: str, columns: list[str], rows: Sequence, metric: str
) -> Table:
    percent = metric in (*SHARES, _PROBABILITY)
    table = Table(name, title, caption, columns, rows, percent, lower_bounds=metric in GROWING)
    return dataclasses.replace(table, caption=caption + _CUT_OFF_CAPTION * table.has_cut_off)


def _with_winner(cells: Sequence[Score | None], can_win: bool) -> list[Cell]:
    """There is none if episodes were cut off, as their ends might have changed the order."""
    scores = [cell for cell in cells if cell]
    if not can_win or any(score.cut_off for score in scores):
        return [*cells]
    best = statistics.winner([score.estimate for score in scores])
    return [cell and Score(cell.estimate, cell.estimate is best) for cell in cells]


def _share_a_scale(tasks: Sequence[str]) -> bool:
    """Only the tasks of one family can be known to pay by one rule."""
    first, *others = {type(family_of(task)) for task in tasks}
    return len(tasks) == 1 or (first.shares_a_scale and not others)


def _normalised(methods: Sequence[np.ndarray]) -> list[np.ndarray]:
    """One task's scores from 0 to 1, or 0.5 if they are all the same."""
    low, high = min(map(min, methods)), max(map(max, methods))
    return [(x - low) / (high - low) if high > low else np.full(len(x), 0.5) for x in methods]
