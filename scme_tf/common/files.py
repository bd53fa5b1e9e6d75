"""Writing, locking and reading files so that a kill or a second process does no harm."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from scme_tf.common.errors import UsageError, require


class FolderBusy(UsageError):
    """Another process holds the folder's lock."""


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a place for a file or folder, which becomes `path` only once it is whole."""
    partial, earlier = (path.with_name(f".{state}-{path.name}") for state in ("partial", "earlier"))
    remove(partial)
    try:
        yield partial
        for written in [*partial.rglob("*"), partial]:
            _flush(written)
        if path.is_dir():  # A folder cannot be replaced in one move.
            remove(earlier)
            path.replace(earlier)
        partial.replace(path)
        _flush(path.parent)
        remove(earlier)
    finally:
        remove(partial)


def write_text(path: Path, text: str) -> None:
    with atomically(path) as partial:
        partial.write_text(text, "utf-8")


@contextlib.contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Creates the folder and keeps other processes out. The lock ends with its process."""
    require(folder.is_dir() or not folder.exists(), f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    require(os.access(folder, os.W_OK), f"{folder} is read-only.")
    with open(folder / ".lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderBusy(f"Another process is working in {folder}.") from None
        yield


@contextlib.contextmanager
def reading(path: Path) -> Iterator[str]:
    """Yields a file's text, and names the file if it or its content turns out to be damaged."""
    try:
        yield path.read_text("utf-8")
    except UsageError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{path} is damaged: {error!r}") from None
