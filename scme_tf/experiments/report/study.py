"""Which runs are seeds of one experiment, and which experiments can be compared."""

import dataclasses
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from scme_tf.experiments.report.metrics import CUT_OFF, when_absent
from scme_tf.experiments.report.paths import without_paths
from scme_tf.experiments.report.records import RunRecord
from scme_tf.runs.migrations import measured_later
from scme_tf.training.info_metrics import MISSING, is_info_metric

NO_BONUS = "none"
DATA = "data"  # The setting that says which table a run used, by its checksum.


@dataclasses.dataclass(frozen=True)
class Method:
    """A column of the tables. `variant` holds the settings that tell it from its namesakes."""

    agent: str
    curiosity: str
    variant: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        variant = ", ".join(
            f"{name}={_short_checksums(value) if name == DATA else value}"
            for name, value in self.variant
        )
        return f"{self.agent} + {self.curiosity}" + (f" ({variant})" if variant else "")


class Study:
    """Runs arranged by task and method.

    Attributes:
        runs: All of them, without absolute paths, and with second copies marked as duplicates.
        tasks, methods: Those with a run that has started, in the order of the tables.
        mixed_data: The tasks whose runs did not all use the same data.
        info_metrics: The names of the metrics that any run took from `info`.
    """

    def __init__(self, runs: Sequence[RunRecord]) -> None:
        self.runs = _mark_duplicates([without_paths(run) for run in runs])
        started = [run for run in self.runs if run.budget and run.state != "duplicate"]
        self.mixed_data = {
            task
            for task, own in _group(started, lambda run: run.env).items()
            if len({run.settings.get(DATA) for run in own}) > 1
        }
        self._cells: dict[tuple[str, Method], list[RunRecord]] = defaultdict(list)
        for namesakes in _group(started, lambda run: (run.agent, run.curiosity)).values():
            for run, method in zip(namesakes, _methods_of(namesakes, self.mixed_data), strict=True):
                self._cells[run.env, method].append(run)
        self.tasks = sorted({task for task, _ in self._cells}, key=natural_order)
        self.methods = sorted(
            {method for _, method in self._cells},
            key=lambda m: (m.agent, m.curiosity != NO_BONUS, m.curiosity, natural_order(str(m))),
        )
        names = {
            name.removeprefix(MISSING) for run in started for name in run.curve | run.evaluation
        }
        self.info_metrics = sorted(filter(is_info_metric, names), key=natural_order)

    def started(self, task: str, method: Method) -> list[RunRecord]:
        return sorted(self._cells.get((task, method), []), key=lambda run: run.seed or 0)

    def finished(self, task: str, method: Method) -> list[RunRecord]:
        return [run for run in self.started(task, method) if run.is_finished]

    def runs_of(self, task: str) -> list[RunRecord]:
        return [run for method in self.methods for run in self.started(task, method)]

    def has(self, task: str, metric: str) -> bool:
        if metric in measured_later(task):
            curves = [run.curve for run in self.runs_of(task) if run.curve]
            return bool(curves) and all(metric in curve for curve in curves)
        return any(metric in run.curve or metric in run.evaluation for run in self.runs_of(task))

    def finals(self, task: str, method: Method, metric: str) -> list[float]:
        """Each finished seed's last value of a metric, or of `steps` of training, if it has one."""
        runs = self.finished(task, method)
        values = ((run.used | run.evaluation).get(metric, when_absent(metric)) for run in runs)
        return [value for value in values if value is not None]

    def missing(self, task: str, method: Method, metric: str) -> float:
        """The share of the final test episodes that were asked for a metric and did not give it."""
        finals = (run.evaluation for run in self.finished(task, method))
        key = MISSING + metric
        return statistics.fmean([x.get(key, 0) for x in finals if key in x or metric in x] or [0])

    def cut_off(self, cells: Iterable[tuple[str, Method]]) -> float:
        """The share of the final test episodes that were cut off. Each cell has the same weight."""
        return statistics.fmean(statistics.fmean(self.finals(*cell, CUT_OFF)) for cell in cells)

    def baseline(self, task: str, method: Method) -> Method | None:
        """The same agent without a bonus, with the same data, budget and varied settings."""
        if method.curiosity == NO_BONUS or not self.finished(task, method):
            return None
        ours = _setup(self.finished(task, method)[0])
        matches = []
        for other in self.methods:
            runs = self.finished(task, other)
            if runs and (other.agent, other.curiosity) == (method.agent, NO_BONUS):
                theirs = _setup(runs[0])
                varied = {"budget", *dict(method.variant), *dict(other.variant)}
                compared = {DATA, *(varied & set(ours) & set(theirs))}
                if all(ours.get(name) == theirs.get(name) for name in compared):
                    matches.append(other)
        return matches[0] if len(matches) == 1 else None


def natural_order(text: str) -> tuple[list[str | float], str]:
    """Puts `seed-2` before `seed-10`, and `500` before `1,000`."""
    parts = re.split(r"(\d+(?:\.\d+)?)", text.replace(",", ""))
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], text


def budget_text(run: RunRecord) -> str:
    return f"{run.budget[1]:,} {run.budget[0]}" if run.budget else ""


def _short_checksums(text: str) -> str:
    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{8,}\b(?!\.)", r"\1", text)


def _setup(run: RunRecord) -> dict[str, str]:
    return run.settings | {"budget": budget_text(run)}


def _group[Key: Hashable](
    runs: Iterable[RunRecord], key: Callable[[RunRecord], Key]
) -> dict[Key, list[RunRecord]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups


def _completeness(run: RunRecord) -> tuple[int, ...]:
    return run.is_finished, run.latents is not None, len(run.positions("steps")), len(run.curve)


def _mark_duplicates(runs: Sequence[RunRecord]) -> list[RunRecord]:
    """Of the runs with one setup and one seed, the one that got furthest counts."""
    originals: dict[Hashable, RunRecord] = {}
    marked = []
    for run in sorted(runs, key=_completeness, reverse=True):
        identity = run.env, run.agent, run.curiosity, run.seed, frozenset(_setup(run).items())
        if run.budget and identity in originals:
            note = f"The same run as {originals[identity].folder}."
            run = dataclasses.replace(run, state="duplicate", note=note)
        originals.setdefault(identity, run)
        marked.append(run)
    return sorted(marked, key=lambda run: natural_order(run.folder))


def _methods_of(namesakes: Sequence[RunRecord], mixed_data: set[str]) -> list[Method]:
    """Tells runs of one agent and curiosity apart by whatever varies within any one task."""
    by_task = _group(namesakes, lambda run: run.env)
    varied: set[str] = set()
    for runs in by_task.values():
        first, *others = (_setup(run).items() for run in runs)
        varied.update(name for other in others for name, _ in first ^ other)

    # Where each task has a budget of its own, only a departure from it makes a variant.
    budgets = {task: Counter(map(budget_text, runs)) for task, runs in by_task.items()}
    share_a_budget = set.intersection(*map(set, budgets.values()))

    def method_of(run: RunRecord) -> Method:
        setup = _setup(run)
        if not share_a_budget and setup["budget"] == budgets[run.env].most_common(1)[0][0]:
            del setup["budget"]
        names = varied | {DATA} if run.env in mixed_data else varied - {DATA}
        variant = tuple((name, setup[name]) for name in sorted(names) if name in setup)
        return Method(run.agent, run.curiosity, variant)

    return [method_of(run) for run in namesakes]
