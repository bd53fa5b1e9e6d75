"""The files of a run. Imports no TensorFlow, so that reports can read them quickly."""

import ast
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from scme_tf.common.errors import UsageError, require
from scme_tf.common.files import reading, write_text
from scme_tf.training.migrations import FORMAT_VERSION, HEADER, upgrade, version_of

# These may change between sittings: they say when to stop and save, not what to compute.
FREE_TO_CHANGE = (
    "Run.episodes",
    "Run.steps",
    "Run.default_budget",
    "Run.checkpoint_seconds",
    "Run.timeout_seconds",
)


def read_bindings(text: str) -> dict[str, str]:
    """`{"Name.parameter": "value"}` from gin text with one binding to a line."""
    return dict(re.findall(r"(?m)^([\w./]+) = (.*)$", text))


def _require_numbers(path: Path, fields: Any, *names: str) -> None:
    for name in names:
        is_there = isinstance(fields, dict) and isinstance(fields.get(name), int | float)
        require(is_there, f"{path} is damaged: it lacks the number {name!r}.")


class RunFolder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.gin"
        self.metrics = self.path / "metrics.jsonl"
        self.result = self.path / "result.json"
        self.policy = self.path / "policy"
        self.latents = self.path / "latents.npz"
        self.checkpoints = self.path / "checkpoints"
        self.tensorboard = self.path / "tensorboard"
        self.learning_curve = self.path / "learning_curve.png"

    def format_version(self) -> int:
        """That of the release which began the run."""
        require(self.config.is_file(), f"{self.path} holds no run: it has no config.gin.")
        with reading(self.config) as text:
            version = version_of(text)
        if version is None:
            raise UsageError(f"{self.config} is damaged, or was not written by scme-train.")
        require(
            version <= FORMAT_VERSION,
            f"{self.path} has format {version}, and this scme_tf reads up to {FORMAT_VERSION}. "
            "Upgrade scme_tf.",
        )
        return version

    def config_text(self) -> str:
        """`config.gin`, as this release must read it."""
        version = self.format_version()
        with reading(self.config) as text:
            return upgrade(text, version)

    def read_config(self) -> dict[str, str]:
        return read_bindings(self.config_text())

    def write_config(self, text: str) -> None:
        version = self.format_version() if self.config.exists() else FORMAT_VERSION
        write_text(self.config, f"{HEADER}{version}\n\n{text}")

    def check_same_run(self, text: str, explicit: Collection[str]) -> None:
        """Refuses a configuration other than the folder's own.

        A parameter that the folder does not know and that nobody has bound is a later
        release's, at its default, and is no difference.
        """
        if not self.config.exists():
            for path in (self.metrics, self.result, self.policy, self.checkpoints, self.latents):
                require(not path.exists(), f"{path} would be overwritten. Choose another folder.")
            return
        saved, asked = self.read_config(), read_bindings(text)
        free = set(FREE_TO_CHANGE)
        data_dir = ast.literal_eval(saved.get("Run.data_dir", "None"))
        if data_dir and not Path(data_dir).exists():  # The data has moved.
            free.add("Run.data_dir")
        differences = [
            f"  {name}: {saved.get(name, 'not set')} there, {asked.get(name, 'not set')} here"
            for name in sorted(saved.keys() | (asked.keys() & set(explicit)))
            if saved.get(name) != asked.get(name) and name not in free
        ]
        differences.sort(key=lambda line: (not line.startswith("  Run."), "not set" in line))
        if len(differences) > 8:
            differences[8:] = [f"  and {len(differences) - 8} more"]
        advice = (
            f"{self.path} holds a different run. Choose another folder, or repeat its settings:"
        )
        require(not differences, "\n".join([advice, *differences]))

    def read_metrics(self) -> list[dict[str, float]]:
        if not self.metrics.exists():
            return []
        with reading(self.metrics) as text:
            lines = [json.loads(line) for line in text.splitlines() if line.strip()]
            for line in lines:
                _require_numbers(self.metrics, line, "steps", "train_episodes", "return")
            return lines

    def write_metrics(self, lines: list[dict[str, float]]) -> None:
        write_text(self.metrics, "".join(json.dumps(line) + "\n" for line in lines))

    def read_result(self) -> dict[str, Any] | None:
        """None until the run has finished."""
        if not self.result.exists():
            return None
        with reading(self.result) as text:
            result = json.loads(text)
            _require_numbers(self.result, result["used"], "steps", "episodes")
            _require_numbers(self.result, result["evaluation"], "return")
            return result

    def finished_result(self, budget: tuple[str, int]) -> dict[str, Any] | None:
        """The result, if the run has stopped as solved or has used at least this budget."""
        result = self.read_result()
        is_done = result and (result.get("solved") or result["used"][budget[0]] >= budget[1])
        return result if is_done else None

    def write_result(self, result: dict[str, Any]) -> None:
        write_text(
            self.result, json.dumps({"format_version": FORMAT_VERSION, **result}, indent=2) + "\n"
        )

    def checkpoint_folders(self) -> list[Path]:
        """Oldest first. Each is whole, as it got its name only after it was written."""
        return sorted(self.checkpoints.glob("[0-9]" * 6))
