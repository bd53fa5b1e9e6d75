"""Running a grid of runs, and keeping its record in `sweep.json`."""

import contextlib
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gin
import tqdm

from scme_tf.common.errors import require
from scme_tf.common.files import exclusively, reading, write_text
from scme_tf.experiments import workers as places
from scme_tf.experiments.grid import Job, Sweep
from scme_tf.experiments.report.records import SWEEP_FILE
from scme_tf.training import config
from scme_tf.training.config import Choices
from scme_tf.training.migrations import FORMAT_VERSION
from scme_tf.training.run_folder import RunFolder


class Record:
    """Every run that was asked for in a folder, and how it last ended. The report reads it."""

    def __init__(self, root: Path, jobs: Sequence[Job]) -> None:
        self._root, self._path = root, root / SWEEP_FILE
        self._runs: dict[str, dict[str, Any]] = {}
        if self._path.exists():
            with reading(self._path) as text:
                earlier = json.loads(text)["runs"]  # Those that never began are forgotten.
                self._runs = {r["folder"]: r for r in earlier if (root / r["folder"]).exists()}
        for job in jobs:
            choices, name = job.choices, self._name(job)
            self._runs.setdefault(
                name,
                {
                    "folder": name,
                    "env": choices.env,
                    "agent": Path(str(choices.agent)).stem,
                    "curiosity": Path(str(choices.curiosity)).stem,
                    "seed": choices.seed,
                    "error": None,
                },
            )
        self._write()

    def is_finished(self, job: Job) -> bool:
        """True only of this very request: for any other, the run itself compares configurations."""
        finished_as = self._runs[self._name(job)].get("finished_as")
        return finished_as == job.fingerprint() and RunFolder(job.folder).result.exists()

    def add(self, job: Job, failure: str | None) -> None:
        finished_as = None if failure else job.fingerprint()
        self._runs[self._name(job)].update(error=failure, finished_as=finished_as)
        self._write()

    def _name(self, job: Job) -> str:
        return job.folder.relative_to(self._root).as_posix()

    def _write(self) -> None:
        content = {"format_version": FORMAT_VERSION, "runs": list(self._runs.values())}
        write_text(self._path, json.dumps(content) + "\n")


def plan(root_dir: Path | str, common: Choices, **axes: Any) -> list[Job]:
    """The jobs of the `Sweep` that `axes` and the user's gin describe. Loads no TensorFlow."""
    gin.clear_config()
    asked = {name: value for name, value in axes.items() if value}
    axes["envs"] = axes.get("envs") or [common.default_env]
    axes["agents"] = axes.get("agents") or [config.default_agent(axes["envs"][0])]
    given = [f"Sweep.{name} = {value!r}" for name, value in axes.items() if value]
    listed = []  # Over all sources, as a later one may run part of a file's sweep.
    for source in (*given, *common.overrides()):
        config.parse(source, skip_unknown=True)
        lists = map(gin.get_bindings(Sweep).get, ("envs", "agents", "methods"))
        listed += [name for names in lists if isinstance(names, list | tuple) for name in names]
    sweep = Sweep()
    for name in sweep.bindings or {}:
        is_known = name in listed or name in sweep.methods
        require(is_known, f"Sweep.bindings names {name!r}, which is not in the sweep.")
    common.check_data_is_used(was_named="envs" in asked or [*sweep.envs] != [config.DEFAULT_ENV])
    for name, value in asked.items():
        require(
            getattr(sweep, name) == value,
            f"A gin file or binding sets Sweep.{name} differently from its flag. To change a "
            f'file\'s sweep, use --gin_param="Sweep.{name}={value!r}" instead of the flag.',
        )
    return sweep.jobs(Path(root_dir).expanduser().resolve(), common)


def run_sweep(
    root_dir: Path | str,
    jobs: Sequence[Job],
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[Path, str]:
    """Does the jobs that are not finished, on every core by default; returns the failures."""
    root = Path(root_dir).expanduser().resolve()
    failures = {}
    with exclusively(root):
        record = Record(root, jobs)
        due = [job for job in jobs if not record.is_finished(job)]
        if scheduler:
            outcomes = places.on_dask(due, scheduler)
        else:
            outcomes = places.on_this_machine(due, workers or _usable_cores())
        interval = 0.1 if sys.stderr.isatty() else 10
        bar = tqdm.tqdm(
            total=len(jobs),
            initial=len(jobs) - len(due),
            unit=" runs",
            mininterval=interval,
            smoothing=0,
        )
        with bar, contextlib.closing(outcomes):
            for job, failure in outcomes:
                record.add(job, failure)
                if failure:
                    failures[job.folder] = failure
                    bar.set_postfix_str(f"{len(failures)} failed", refresh=False)
                bar.update()
    return failures


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
