"""Doing one run of a sweep, with the compiled code of the run before it where that fits."""

import gc
import time
from typing import Any

from scme_tf.common.errors import UsageError, short_message
from scme_tf.common.files import FolderBusy
from scme_tf.experiments.sweep.grid import Job, without_seed
from scme_tf.runs import identity, trust
from scme_tf.runs.folder import RunFolder
from scme_tf.runs.spec import RunSpec

# This process's latest trainer, by its spec less the seed, and its units.
_warm: dict[tuple[RunSpec, str], Any] = {}


def execute(job: Job, patience: float = 0.0) -> str | None:
    """Does one run, waiting up to `patience` seconds for its folder; returns why it failed."""
    deadline = time.monotonic() + patience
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
    folder = RunFolder(job.folder)
    with trust.no_code_from(folder, job.modules):
        table = trust.table_for(identity.continued(job.spec, folder), folder)
        from scme_tf.runs.trainer import Trainer

        trainer = Trainer(table, folder)
        if warm := _warm.get(key := (without_seed(trainer.spec), str(trainer.model.units))):
            warm.become(trainer)
        else:
            _warm.clear()
            _warm[key] = trainer
            trainer.warn_of_unused(job.varied)
        _warm[key].train(folder, progress=False, keep_replay=False)
