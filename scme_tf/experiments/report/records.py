"""Finding the runs under a folder, and reading each into one small record."""

import collections
import dataclasses
import json
import math
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from scme_tf.common.errors import UsageError, require
from scme_tf.common.files import reading
from scme_tf.experiments.report.metrics import when_absent
from scme_tf.runs import migrations
from scme_tf.runs.folder import SWEEP_FILE, RunFolder
from scme_tf.runs.identity import FREE_TO_CHANGE
from scme_tf.runs.migrations import FORMAT_VERSION
from scme_tf.runs.spec import RunSpec
from scme_tf.runs.values import name_of_task
from scme_tf.tasks import family_of

REPORT_FOLDER, COMPACT_FILE = "report", "runs.jsonl"
STATES = ("finished", "unfinished", "missing", "failed", "damaged", "duplicate")

# What may differ between the seeds of one experiment. The budget is compared on its own.
_NOT_SETTINGS = {"Run.seed", "Run.data_dir", "Evaluation.metrics", *FREE_TO_CHANGE}
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, SyntaxError, OverflowError)


@dataclasses.dataclass(frozen=True)
class RunRecord:
    """All that the report knows of a run, apart from its latents.

    Attributes:
        folder: Its path under the report's root.
        state: One of `STATES`.
        note: What went wrong, if anything.
        budget: `(unit, amount)`, or None if the run's configuration is unknown.
        used: The steps, episodes and seconds that a finished run took.
        evaluation: A finished run's final one.
        curve: The columns of `metrics.jsonl`, with None where a metric from `info` has no value.
        settings: The gin bindings that the seeds of one experiment share.
        latents: Its `latents.npz`, if it has one.
    """

    folder: str
    state: str
    env: str = ""
    agent: str = ""
    curiosity: str = ""
    seed: int | None = None
    note: str = ""
    budget: tuple[str, int] | None = None
    used: dict[str, float] = dataclasses.field(default_factory=dict)
    evaluation: dict[str, float] = dataclasses.field(default_factory=dict)
    curve: dict[str, list[Any]] = dataclasses.field(default_factory=dict)
    versions: dict[str, str] = dataclasses.field(default_factory=dict)
    settings: dict[str, str] = dataclasses.field(default_factory=dict)
    latents: Path | None = dataclasses.field(default=None, compare=False)

    def __post_init__(self) -> None:
        texts = [self.folder, self.env, self.agent, self.curiosity, self.note]
        texts += self.settings.values()
        require(all(isinstance(text, str) for text in texts), "A name in it is not text.")
        require(self.state in STATES, f"Its state {self.state!r} is unknown.")
        require(isinstance(self.seed, int | None), f"Its seed is {self.seed!r}.")
        if self.budget is not None:
            unit, amount = self.budget
            require(unit in ("steps", "episodes") and amount > 0, f"Its budget is {self.budget}.")
        for name, values in [
            *self.curve.items(),
            *((name, [value]) for name, value in [*self.used.items(), *self.evaluation.items()]),
        ]:
            known = values if when_absent(name) == 0 else [x for x in values if x is not None]
            require(all(map(math.isfinite, known)), f"Its {name} is not a finite number.")
        if self.curve:
            has_columns = {"steps", "train_episodes", "return"} <= self.curve.keys()
            lengths = set(map(len, self.curve.values()))
            require(
                has_columns and len(lengths) == 1 and 0 not in lengths, "Its metrics have gaps."
            )
        if self.is_finished:
            is_whole = self.budget and "steps" in self.used and "return" in self.evaluation
            require(is_whole, "Its result lacks the budget, the steps used or the return.")

    @property
    def is_finished(self) -> bool:
        return self.state == "finished"

    def positions(self, unit: str) -> list[float]:
        """How many steps or episodes of training preceded each evaluation."""
        return self.curve.get("steps" if unit == "steps" else "train_episodes", [])

    def to_line(self) -> str:
        fields = {name: value for name, value in vars(self).items() if name != "latents"}
        return json.dumps({"format_version": FORMAT_VERSION, **fields}, separators=(",", ":"))

    @classmethod
    def from_line(cls, line: str) -> RunRecord:
        fields, version = _versioned(line)
        fields["settings"] = migrations.comparable(fields["settings"], fields["env"], version)
        fields.update(budget=tuple(fields["budget"] or ()) or None, latents=None)
        return cls(**fields)


def find_runs(root_dir: Path | str) -> list[RunRecord]:
    """The runs in run folders, in compact files and in sweeps' plans, at any depth."""
    root = Path(root_dir).expanduser().resolve()
    require(root.is_dir(), f"{root_dir} is not a folder.")
    found: list[RunRecord] = []
    planned: list[RunRecord] = []

    def unreadable(error: OSError) -> None:
        if Path(error.filename) == root:
            raise error
        found.append(_damaged(Path(error.filename).relative_to(root).as_posix(), error, root))

    for path, files in _walk(root, unreadable):
        place = PurePosixPath(path.relative_to(root).as_posix())
        if RunFolder(path).config.name in files:
            found.append(_read_run(RunFolder(path), root.name if path == root else str(place)))
        if COMPACT_FILE in files and place.name != REPORT_FOLDER:
            found += _read_compact(path / COMPACT_FILE, place)
        if SWEEP_FILE in files:
            planned += _read_plan(path / SWEEP_FILE, place)
    require(found or planned, f"{root_dir} holds no run folder, {SWEEP_FILE} or {COMPACT_FILE}.")

    plans = {plan.folder: plan for plan in planned}
    runs = [_with_plan(run, plans.pop(run.folder, None)) for run in found]
    data: dict[str, set[str]] = collections.defaultdict(set)
    for run in runs:
        data[run.env] |= {run.settings["data"]} if "data" in run.settings else set()
    runs = [
        dataclasses.replace(run, settings=migrations.assumed_data(run.settings, data[run.env]))
        if run.settings and data[run.env]
        else run
        for run in runs
    ]
    return sorted([*runs, *plans.values()], key=lambda run: run.folder)


def _walk(root: Path, on_error: Callable[[OSError], None]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder once, through links too, without the bulky insides of a run."""
    seen = set()
    for name, children, files in os.walk(root, onerror=on_error, followlinks=True):
        status, run = os.stat(name), RunFolder(name)
        is_shortcut = run.path.is_symlink() and run.path.resolve().is_relative_to(root)
        if is_shortcut or (status.st_dev, status.st_ino) in seen:
            children.clear()
            continue
        seen.add((status.st_dev, status.st_ino))
        bulky = {run.checkpoints.name, run.policy.name, run.best.name, run.tensorboard.name}
        children[:] = sorted(set(children) - bulky if run.config.name in files else children)
        yield run.path, files


def _read_run(folder: RunFolder, name: str) -> RunRecord:
    record = RunRecord(name, "unfinished")
    try:
        record = dataclasses.replace(record, **_describe(folder))
        lines, result = folder.read_metrics(), folder.read_result()
        columns = dict.fromkeys(column for line in lines for column in line)
        for column in migrations.measured_later(record.env):
            if not all(column in line for line in lines):
                columns.pop(column, None)
        curve = {name: [line.get(name, when_absent(name)) for line in lines] for name in columns}
        if result is None:
            return dataclasses.replace(record, curve=curve)
        names = ("env", "agent", "curiosity", "seed", "used", "evaluation", "versions")
        return dataclasses.replace(
            record,
            state="finished",
            curve=curve,
            latents=folder.latents if folder.latents.exists() else None,
            **{name: result[name] for name in names if name in result},
        )
    except _DAMAGE as error:
        note = _damaged(name, error, folder.path).note
        return dataclasses.replace(record, state="damaged", note=note, budget=None, settings={})


def _describe(folder: RunFolder) -> dict[str, Any]:
    """The names, the budget and the settings that a folder gives its run."""
    spec = folder.read_spec()
    env = name_of_task(spec.task.name)
    label = re.split("[@/.]", spec.texts.get("Run.curiosity", "None"))[-1].lower()
    method = re.sub(r"^scme(?=mi$|plus$)", "scme-", label)
    budgets = [(unit, spec.get(f"Run.{unit}")) for unit in ("episodes", "steps")]
    settings = spec.where(lambda name: name not in _NOT_SETTINGS) | _data_of(spec, folder)
    return {
        "env": env,
        "agent": spec.get("Run.agent_name"),
        "curiosity": spec.get("Run.curiosity_name") or method,
        "seed": spec.get("Run.seed"),
        "budget": next((b for b in budgets if b[1]), None) or tuple(spec.get("Run.default_budget")),
        "settings": migrations.comparable(dict(settings.bindings), env, folder.format_version()),
    }


def _data_of(spec: RunSpec, folder: RunFolder) -> RunSpec:
    """Runs on different versions of the user's data are different experiments."""
    name, data_dir, options = spec.task
    if data_dir and (checksums := folder.read_task().get("checksums")):
        return RunSpec((("data", "".join(checksum[:8] for checksum in checksums)[-64:]),))
    is_the_task = data_dir and options.keys() & family_of(str(name)).data_options
    return RunSpec((("data", Path(str(data_dir)).name),) if is_the_task else ())


def _read_compact(path: Path, place: PurePosixPath) -> Iterator[RunRecord]:
    try:
        with reading(path) as text:
            lines = text.split("\n")
    except _DAMAGE as error:
        yield _damaged(str(place / path.name), error, path.parent)
        return
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                record = RunRecord.from_line(line)
                yield dataclasses.replace(record, folder=str(place / record.folder))
        except _DAMAGE as error:
            yield _damaged(f"{place / path.name}, line {number}", error, path.parent)


def _read_plan(path: Path, place: PurePosixPath) -> list[RunRecord]:
    try:
        with reading(path) as text:
            return [
                RunRecord(
                    folder=str(place / run["folder"]),
                    state="failed" if run["error"] else "missing",
                    note=run["error"] or "",
                    **{name: run[name] for name in ("env", "agent", "curiosity", "seed")},
                )
                for run in _versioned(text)[0]["runs"]
            ]
    except _DAMAGE as error:
        return [_damaged(str(place / path.name), error, path.parent)]


def _with_plan(run: RunRecord, plan: RunRecord | None) -> RunRecord:
    """Adds a sweep's error to the run. A result that is there all the same still counts."""
    if plan is None or plan.state != "failed" or run.state == "damaged":
        return run
    if run.is_finished:
        return dataclasses.replace(run, note=f"The sweep's last attempt here failed: {plan.note}")
    return dataclasses.replace(run, state="failed", note=plan.note)


def _versioned(text: str) -> tuple[dict[str, Any], int]:
    fields = json.loads(text)
    version = fields.pop("format_version")
    require(version <= FORMAT_VERSION, f"It has format {version}. Upgrade scme_tf.")
    return fields, version


def _damaged(name: str, error: Exception, base: Path) -> RunRecord:
    """Paths in its note are relative to `base`, as a report is shared with others."""
    text = str(error) if isinstance(error, UsageError | OSError) else f"Unreadable: {error!r}"
    return RunRecord(name, "damaged", note=text.replace(f"{base}/", "").replace(str(base), "It"))
