"""Where a sweep's runs execute: in processes on this machine, or on a Dask cluster."""

import concurrent.futures
import gc
import multiprocessing
import os
import queue
import signal
import threading
import time
from collections.abc import Generator, Sequence
from typing import Any

from scme_tf.common.errors import UsageError, short_message
from scme_tf.common.extras import import_extra
from scme_tf.common.files import FolderBusy
from scme_tf.experiments.grid import Job
from scme_tf.training import config
from scme_tf.training.run_folder import RunFolder

Outcome = tuple[Job, str | None]  # A job, and why it failed if it did.

SETUPS_PER_PROCESS = 20  # XLA never frees what it has compiled, about 75 MB for each.

_DIED = "Its worker process died, or was ended because the task hung."
_one_run_at_a_time = threading.Lock()  # gin's configuration belongs to the whole process.
_warm: dict[str, Any] = {}  # This process's latest trainer, by its configuration less the seed.


def execute(job: Job, patience: float = 0.0) -> str | None:
    """Does one run, waiting up to `patience` seconds for its folder; returns why it failed."""
    deadline = time.monotonic() + patience
    with _one_run_at_a_time:
        while True:
            try:
                _train(job)
                return None
            except Exception as error:
                _warm.clear()
                if not isinstance(error, FolderBusy) or time.monotonic() >= deadline:
                    kind = "" if isinstance(error, UsageError) else f"{type(error).__name__}: "
                    return kind + short_message(error)
                time.sleep(1)


def _train(job: Job) -> None:
    gc.collect()  # The last run's networks and environments, which refer to each other.
    run = config.configure_for(RunFolder(job.folder), job.choices)
    from scme_tf.training.trainer import Trainer

    trainer = Trainer(run)
    key = trainer.config_text.replace(f"\nRun.seed = {run.seed}\n", "\n")
    if key in _warm:
        _warm[key].become(trainer)
    else:
        _warm.clear()
        _warm[key] = trainer
        grid = job.choices.gin_params
        trainer.warn_of_unused(grid[len(grid) - job.varied :])
    _warm[key].train(RunFolder(job.folder), show_bar=False, keep_replay=False)


def _start_worker() -> None:
    """Ctrl-C is the sweep's to handle, and a worker does not outlive a sweep that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


class _Backlog:
    """Hands out jobs so that each worker compiles as seldom as possible."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[Any, list[Job]] = {}
        self._begun: set[Any] = set()
        for job in jobs:
            self._waiting.setdefault(job.setup, []).append(job)

    def take(self, last: Job | None) -> Job | None:
        """Another seed of the last job, else a setup that nobody has begun, else any job."""
        with self._lock:
            if not self._waiting:
                return None
            setup = last.setup if last else None
            if setup not in self._waiting:
                setup = min(self._waiting, key=self._begun.__contains__)
            self._begun.add(setup)
            job = self._waiting[setup].pop(0)
            if not self._waiting[setup]:
                del self._waiting[setup]
            return job

    def clear(self) -> None:
        with self._lock:
            self._waiting.clear()


def on_this_machine(jobs: Sequence[Job], workers: int) -> Generator[Outcome]:
    """Yields runs as they end. Each worker has a pool of its own, so a crash fails one run only."""
    backlog = _Backlog(jobs)
    outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()

    def serve() -> None:
        job = backlog.take(None)
        while job:
            context = multiprocessing.get_context("spawn")
            with concurrent.futures.ProcessPoolExecutor(1, context, _start_worker) as process:
                is_alive, setups = True, {job.setup}
                while job and is_alive and len(setups | {job.setup}) <= SETUPS_PER_PROCESS:
                    setups.add(job.setup)
                    future = process.submit(execute, job)
                    is_alive = future.exception() is None
                    outcomes.put((job, future.result() if is_alive else _DIED))
                    job = backlog.take(job)

    others = set(multiprocessing.active_children())
    threads = [threading.Thread(target=serve) for _ in range(min(workers, len(jobs)))]
    try:
        for thread in threads:
            thread.start()
        for _ in jobs:
            yield outcomes.get()
    except BaseException:
        backlog.clear()
        for child in set(multiprocessing.active_children()) - others:
            child.terminate()  # A run saves before it stops.
        raise
    finally:
        for thread in threads:
            thread.join()


def on_dask(jobs: Sequence[Job], scheduler: str) -> Generator[Outcome]:
    """Yields runs as they end. Dask hands a lost worker's run to another, which resumes it."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None
    with client:
        futures = {client.submit(execute, job, patience=60, pure=False): job for job in jobs}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                failure = future.result()
            except Exception as error:
                failure = f"{type(error).__name__}: {error}"
            yield futures[future], failure
