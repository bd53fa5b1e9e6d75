"""Writing a report's files without harming any file of the user's."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from scme_tf.common.errors import require
from scme_tf.common.files import atomically, write_text

MANIFEST = ".written"  # The checksum and name of each file that a report wrote.


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replaces the previous report. Only its own files, unchanged, are overwritten or removed."""
    manifest = folder / MANIFEST
    before = set(manifest.read_text("utf-8", "replace").splitlines() if manifest.exists() else ())
    listed = {entry.partition("  ")[2] for entry in before}
    ours = {
        path
        for path in folder.iterdir()
        if path.name in listed and path.is_file() and _entry(path.name, path.read_bytes()) in before
    }
    for path in (folder / name for name in files):
        require(
            path in ours or not os.path.lexists(path),
            f"{path} was edited, or is not from scme-report. Move it away and try again.",
        )
    after = {_entry(name, content) for name, content in files.items()}
    _write_manifest(manifest, before | after)  # If interrupted, both versions are still ours.
    for name, content in files.items():
        with atomically(folder / name) as partial:
            partial.write_bytes(content)
    for path in ours:
        if path.name not in files:
            path.unlink()
    _write_manifest(manifest, after)


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _write_manifest(path: Path, entries: set[str]) -> None:
    write_text(path, "".join(f"{entry}\n" for entry in sorted(entries)))
