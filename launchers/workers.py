"""Where a sweep's runs execute: in processes on this machine, or on a Dask cluster."""

import queue
import threading
from collections.abc import Generator, Sequence
from typing import Any

from scme_tf.common.errors import UsageError
from scme_tf.common.extras import import_extra
from scme_tf.experiments.sweep import Job, Outcome
from scme_tf.launchers.worker import Worker

_idle_on_dask: list[Worker] = []  # In a Dask worker's process: one for each of its threads.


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


def on_this_machine(jobs: Sequence[Job], count: int | None = None) -> Generator[Outcome]:
    """Yields runs as they end. By default there is a worker for each core that we may use."""
    import joblib  # Unlike `os`, it knows of a container's CPU quota.

    backlog = _Backlog(jobs)
    outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()

    def serve(worker: Worker) -> None:
        job = None
        while job := backlog.take(job):
            try:
                outcomes.put((job, worker.execute(job)))
            except Exception as error:  # Such as no memory for another process.
                outcomes.put((job, f"{type(error).__name__}: {error}"))
        worker.close()

    workers = [Worker() for _ in range(min(count or joblib.cpu_count(), len(jobs)))]
    threads = [threading.Thread(target=serve, args=[worker]) for worker in workers]
    try:
        for thread in threads:
            thread.start()
        for _ in jobs:
            yield outcomes.get()
    except BaseException:
        backlog.clear()
        for worker in workers:
            worker.terminate()
        raise
    finally:
        for thread in threads:
            thread.join()


def _execute_on_dask(job: Job) -> str | None:
    """A lost worker's run may hold its folder for a moment more."""
    try:
        worker = _idle_on_dask.pop()
    except IndexError:
        worker = Worker()
    try:
        return worker.execute(job, patience=60)
    finally:
        _idle_on_dask.append(worker)


def on_dask(jobs: Sequence[Job], scheduler: str) -> Generator[Outcome]:
    """Yields runs as they end. Dask hands a lost worker's run to another, which resumes it."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None
    with client:
        futures = {client.submit(_execute_on_dask, job, pure=False): job for job in jobs}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                failure = future.result()
            except Exception as error:
                failure = f"{type(error).__name__}: {error}"
            yield futures[future], failure
