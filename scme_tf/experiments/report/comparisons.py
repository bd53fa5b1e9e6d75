"""The tables that compare methods: on each task, and across tasks."""

from collections.abc import Sequence

import numpy as np

from scme_tf.environments.names import family_of
from scme_tf.experiments.report import statistics
from scme_tf.experiments.report.statistics import Estimate
from scme_tf.experiments.report.study import NO_BONUS, SCORES, Method, Study
from scme_tf.experiments.report.tables import Cell, Score, Table

SHARES = ("success", "distance")  # These lie between 0 and 1.
FEW_SEEDS = 5  # Below this, a bootstrap interval is clearly too narrow.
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
            finals = [study.finals(task, method, metric) for method in methods]
            estimates = [self._mean(values, metric) if values else None for values in finals]
            rows.append([task, *_scores(estimates, can_win=metric in SCORES)])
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
        return Table(metric, _TITLES[metric], caption, columns, rows, metric in SHARES)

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
        can_win = all(len(seeds) >= FEW_SEEDS for task in scores for seeds in task)
        means, middles = (
            _scores([self._bootstrap(statistic, own) for own in by_method], can_win)
            for statistic in (statistics.mean, statistics.interquartile_mean)
        )
        rows = list(zip(map(str, methods), means, middles, strict=True))
        caption += self._explain_intervals(means)
        return Table(name, title, caption, columns, rows, metric in SHARES)

    def improvement(self, metric: str) -> Table | None:
        """Each method against no bonus, on the tasks that both have."""
        study, candidates = self._study, self._tasks_with(metric)
        rows: list[list[Cell]] = []
        methods_on: dict[str, list[str]] = {}
        for method in self._methods_on(candidates):
            pairs = {task: other for task in candidates if (other := study.baseline(task, method))}
            if pairs:
                finals = [study.finals(t, m, metric) for t in pairs for m in (method, pairs[t])]
                estimate = self._bootstrap(statistics.probability_of_improvement, finals)
                baselines = "; ".join(dict.fromkeys(map(str, pairs.values())))
                rows.append([str(method), baselines, len(pairs), Score(estimate)])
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
        return Table(f"improvement-{metric}", title, caption, columns, rows, percent=True)

    def _tasks_with(self, metric: str) -> list[str]:
        return [
            task
            for task in self._study.tasks
            if any(metric in run.used | run.evaluation for run in self._study.runs_of(task))
        ]

    def _methods_on(self, tasks: Sequence[str]) -> list[Method]:
        return [m for m in self._study.methods if any(self._study.finished(t, m) for t in tasks)]

    def _name_tasks(self, tasks: Sequence[str]) -> str:
        if len(tasks) == len(self._study.tasks) > 1:
            return "both tasks" if len(tasks) == 2 else f"all {len(tasks)} tasks"
        return ", ".join(tasks)

    def _mean(self, values: Sequence[float], metric: str) -> Estimate:
        estimate = statistics.mean_of_seeds(values, self._confidence)
        if estimate.interval is None or metric == "return":
            return estimate
        low, high = np.clip(estimate.interval, 0, 1 if metric in SHARES else np.inf).tolist()
        return Estimate(estimate.value, (low, high), estimate.seeds)

    def _bootstrap(self, statistic: statistics.Statistic, tasks: Sequence) -> Estimate:
        return statistics.stratified_bootstrap(statistic, tasks, self._confidence, self._resamples)

    def _explain_intervals(self, cells: Sequence[Cell]) -> str:
        seeds = {cell.estimate.seeds for cell in cells if isinstance(cell, Score)}
        text = f" {self._level} stratified bootstrap intervals." if max(seeds) > 1 else ""
        if any(1 < count < FEW_SEEDS for count in seeds):
            text += f" Below {FEW_SEEDS} seeds they tend to be too narrow, so no winner is marked."
        return text + (" A task with one seed leaves no interval." if 1 in seeds else "")


def _scores(estimates: Sequence[Estimate | None], can_win: bool) -> list[Cell]:
    best = statistics.winner([each for each in estimates if each]) if can_win else None
    return [Score(each, each is best) if each else None for each in estimates]


def _share_a_scale(tasks: Sequence[str]) -> bool:
    """All dialogue tasks pay by one rule. Nothing is known of any others."""
    return len(tasks) == 1 or {family_of(task) for task in tasks} == {"dialogue"}


def _normalised(methods: Sequence[np.ndarray]) -> list[np.ndarray]:
    """One task's scores from 0 to 1, or 0.5 if they are all the same."""
    low, high = min(map(min, methods)), max(map(max, methods))
    return [(x - low) / (high - low) if high > low else np.full(len(x), 0.5) for x in methods]
