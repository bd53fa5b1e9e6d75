"""Running a grid of runs, and keeping its record in `sweep.json`."""

import contextlib
import json
import sys
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

import tqdm

from scme_tf.common.files import exclusively, reading, write_text
from scme_tf.experiments.sweep.grid import Job
from scme_tf.runs.folder import SWEEP_FILE, RunFolder
from scme_tf.runs.migrations import FORMAT_VERSION

type Outcome = tuple[Job, str | None]  # A job, and why it failed if it did.
type Place = Callable[[Sequence[Job]], Generator[Outcome]]  # Does jobs, and yields each as it ends.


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
            name = self._name(job)
            self._runs.setdefault(name, {"folder": name, **job.names, "error": None})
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


def run_sweep(root_dir: Path | str, jobs: Sequence[Job], place: Place) -> dict[Path, str]:
    """Has the place do the jobs that are not finished; returns the failures."""
    root = Path(root_dir).expanduser().resolve()
    failures = {}
    with exclusively(root):
        record = Record(root, jobs)
        due = [job for job in jobs if not record.is_finished(job)]
        outcomes = place(due)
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
