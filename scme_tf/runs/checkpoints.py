"""Saving a run's state so that a kill at any moment leaves a whole checkpoint behind."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf

from scme_tf.common.errors import UsageError
from scme_tf.common.files import atomically, remove
from scme_tf.runs.folder import RunFolder

Variables = Mapping[str, tf.train.Checkpoint]  # By file name.


@contextlib.contextmanager
def os_errors(path: Path) -> Iterator[None]:
    """Turns TensorFlow's errors in writing, such as a full disk, into the operating system's."""
    try:
        yield
    except tf.errors.OpError as error:
        cause = re.split(r";|}}", error.message.partition("\n")[0])[-1].partition("[")[0].strip()
        raise OSError(f"Cannot write {path}: {cause}") from error


@contextlib.contextmanager
def writing(path: Path) -> Iterator[Path]:
    """As `atomically`, for what TensorFlow writes."""
    with os_errors(path), atomically(path) as partial:
        yield partial


def save(folder: RunFolder, variables: Variables, state: dict[str, Any]) -> None:
    """Writes a new checkpoint, and only then removes the old one."""
    old = folder.checkpoint_folders()
    folder.checkpoints.mkdir(exist_ok=True)
    with writing(folder.checkpoints / f"{int(old[-1].name) + 1 if old else 1:06d}") as partial:
        partial.mkdir()
        for name, checkpoint in variables.items():
            checkpoint.write(str(partial / name))
        (partial / "state.json").write_text(json.dumps(state))
    for path in old:
        remove(path)


@contextlib.contextmanager
def damage(path: Path) -> Iterator[None]:
    """Names the file that TensorFlow cannot read."""
    try:
        yield
    except UsageError:
        raise
    except (tf.errors.OpError, AssertionError, ValueError, RuntimeError, IndexError) as error:
        cause = " ".join(str(getattr(error, "message", error)).split())[:200]
        raise UsageError(f"{path} is damaged or does not fit: {cause}") from None


def restore(checkpoint: Path, variables: Variables) -> None:
    for name, objects in variables.items():
        with damage(checkpoint / name):
            objects.read(str(checkpoint / name)).assert_existing_objects_matched().expect_partial()
