"""A run's weights as they are at one moment, although training may go on in its folder."""

import json
import tempfile
import time
from pathlib import Path

from scme_tf.common.errors import UsageError
from scme_tf.common.files import reading
from scme_tf.runs.folder import EXPORT_RECORD, RunFolder

_ATTEMPTS = 20


class Weights:
    """A private copy of the variables of `best/`, `policy/` or the checkpoint.

    Args:
        folder: Holds the run.
        best: Whether to take `best/`, rather than the latest weights.
        whole: Whether to take the checkpoint, with its critics and curiosity, if there is one.

    Attributes:
        source: Where they came from, or None if the run has saved none yet.
        is_checkpoint: Whether `prefix` names a checkpoint's model, or an export's variables.
    """

    def __init__(self, folder: RunFolder, best: bool = False, whole: bool = False) -> None:
        for _ in range(_ATTEMPTS):
            self._scratch = tempfile.TemporaryDirectory()
            try:
                self.source = folder.best if best else _latest(folder, whole)
                if self._copy(folder):
                    return
            except FileNotFoundError:  # It was replaced meanwhile.
                time.sleep(0.01)
        raise UsageError(f"{folder.path} is damaged, or is being saved too often to be read.")

    @property
    def prefix(self) -> Path:
        return Path(self._scratch.name, "model" if self.is_checkpoint else "variables")

    def _copy(self, folder: RunFolder) -> bool:
        """False if the source was replaced meanwhile."""
        self.is_checkpoint = bool(self.source and self.source.parent == folder.checkpoints)
        if self.source is None:
            return True
        before = self.source.stat().st_ino
        for path in self.source.glob("model.*" if self.is_checkpoint else "variables/variables.*"):
            path.copy_into(self._scratch.name)
        return self.source.stat().st_ino == before


def _latest(folder: RunFolder, whole: bool) -> Path | None:
    """`policy/` follows the evaluations, and the checkpoint the clock."""
    saved = folder.checkpoint_folders()
    if not folder.policy.is_dir() or (saved and whole):
        return saved[-1] if saved else None
    if not saved:
        return folder.policy
    with reading(saved[-1] / "state.json") as text:
        steps = json.loads(text)["loop"]["used"]["steps"]
    record = folder.policy / EXPORT_RECORD
    with reading(record) as text:
        is_newer = json.loads(text).get("evaluation", {}).get("steps", -1) >= steps
    return folder.policy if is_newer else saved[-1]
