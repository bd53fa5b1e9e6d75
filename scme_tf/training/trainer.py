"""One run from start to finish: train, evaluate, save, resume and export."""

import importlib.metadata
import json
import logging
import platform
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import scme_tf
from scme_tf.common.errors import require
from scme_tf.common.files import exclusively, reading, remove
from scme_tf.common.randomness import derive_seed, seeded
from scme_tf.training import checkpoints, config, runtime
from scme_tf.training.evaluation import Evaluation, Evaluator
from scme_tf.training.export import write_saved_model
from scme_tf.training.latents import write_latents
from scme_tf.training.model import Model
from scme_tf.training.monitor import Monitor
from scme_tf.training.run import Run
from scme_tf.training.run_folder import RunFolder, read_bindings

_log = logging.getLogger(__name__)

PACKAGES = ("tensorflow", "tf-keras", "tensorflow-probability", "tf-agents", "gymnasium", "numpy")


class Trainer:
    """Building one checks the whole configuration, and writes and compiles nothing."""

    def __init__(self, run: Run) -> None:
        self.run = run
        with config.blame_configuration():
            self.model = Model(run)
            with seeded(derive_seed(run.seed, "loop")):
                self.loop = run.loop(self.model)
            self.evaluate = Evaluator(self.model, Evaluation())
        self.config_text = config.operative_text()
        self._explicit = config.explicit_names()
        self._variables = {"model": self.model.state, **self.loop.states}
        self._metrics: list[dict[str, float]] = []
        self._started = time.monotonic()

    def warn_of_unused(self, bindings: Sequence[str]) -> None:
        used = read_bindings(self.config_text)
        for name in (binding.partition("=")[0].strip() for binding in bindings if "=" in binding):
            if not any(f".{name}".endswith(f".{other}") for other in used):
                agent, method = self.run.agent_name, self.model.curiosity_name
                _log.warning("%s has no effect on %s with curiosity %s.", name, agent, method)

    def become(self, other: Trainer) -> None:
        """Takes over a new run that differs only in its seed, keeping what has been compiled."""
        self.run, self.config_text = other.run, other.config_text
        for ours, theirs in zip(self.loop.collectors, other.loop.collectors, strict=True):
            ours.env.take_over(theirs.env.players)  # Tasks may keep state from reset to reset.
        with tempfile.TemporaryDirectory() as scratch:
            other._save(RunFolder(scratch), with_replay=False)
            self._restore(RunFolder(scratch).checkpoint_folders()[-1])

    def train(
        self,
        folder: RunFolder,
        show_bar: bool = True,
        keep_replay: bool = True,
    ) -> dict[str, Any]:
        """Starts or continues the run in the folder, and returns its result.

        Args:
            folder: New, or holding this same run.
            show_bar: Whether to draw a progress bar.
            keep_replay: Whether the last checkpoint has the replay, for a larger budget later.
        """
        folder.check_same_run(self.config_text, self._explicit)
        with exclusively(folder.path), runtime.deferred_signals() as signals:
            folder.check_same_run(self.config_text, self._explicit)
            if result := folder.finished_result(self.run.budget):
                unit = self.run.budget[0]
                _log.info(
                    "%s has finished, after %s %s.", folder.path, f"{result['used'][unit]:,}", unit
                )
                return result
            if saved := folder.checkpoint_folders():
                self._restore(saved[-1])
                if "replay" in self._variables and not any(saved[-1].glob("replay.*")):
                    _log.warning("A sweep did not keep this run's replay, so it starts empty.")
                _log.info(
                    "Resuming %s after %s steps.", folder.path, f"{self.loop.used['steps']:,}"
                )
            require(
                saved or not folder.result.exists(),
                f"{folder.path} has lost its checkpoint, so it cannot go on, and starting again "
                "would replace its policy. Choose another folder.",
            )
            remove(folder.result)
            folder.write_config(self.config_text)
            folder.write_metrics(self._metrics)
            with Monitor(folder.tensorboard, self.loop, self.run.budget, show_bar) as monitor:
                self._use_budget(folder, monitor, signals)
            is_done = self._is_done()
            self._save(folder, keep_replay or not is_done)
            if not is_done:
                raise runtime.Stopped(signals[0])
            return self._finish(folder)

    def _progress(self) -> float:
        unit, amount = self.run.budget
        return min(self.loop.used[unit] / amount, 1.0)

    def _is_solved(self) -> bool:
        return bool(self._metrics) and self.evaluate.evaluation.is_solved(self._metrics[-1])

    def _is_done(self) -> bool:
        return self._progress() >= 1 or self._is_solved()

    def _evaluations_due(self) -> int:
        unit, amount = self.run.budget
        return min(self.loop.used[unit], amount) * self.evaluate.evaluation.count // amount

    def _use_budget(self, folder: RunFolder, monitor: Monitor, signals: list[int]) -> None:
        saved_at = time.monotonic()
        while not (self._is_done() or signals):
            if time.monotonic() - saved_at >= self.run.checkpoint_seconds:
                self._save(folder)
                saved_at = time.monotonic()
            due = self._evaluations_due()
            self.model.progress.assign(self._progress())
            monitor.trained(self.loop.iterate())
            if self._evaluations_due() > due:
                self._record_evaluation(folder, monitor)
        if self._progress() >= 1:  # A smaller budget than before can end a run anywhere.
            self._record_evaluation(folder, monitor)

    def _record_evaluation(self, folder: RunFolder, monitor: Monitor) -> None:
        used = self.loop.used
        if self._metrics and self._metrics[-1]["steps"] == used["steps"]:
            return
        evaluation = self.evaluate(self.run.seed)
        seconds = round(time.monotonic() - self._started, 2)
        position = {"steps": used["steps"], "train_episodes": used["episodes"], "seconds": seconds}
        self._metrics.append(position | evaluation)
        folder.write_metrics(self._metrics)
        monitor.evaluated(evaluation)

    def _save(self, folder: RunFolder, with_replay: bool = True) -> None:
        variables = {k: v for k, v in self._variables.items() if with_replay or k != "replay"}
        state = {
            "loop": self.loop.get_state(),
            "metrics": self._metrics,
            "seconds": time.monotonic() - self._started,
            "files": list(variables),
        }
        checkpoints.save(folder, variables, state)

    def _restore(self, checkpoint: Path) -> None:
        with reading(checkpoint / "state.json") as text:
            state = json.loads(text)
            self.loop.set_state(state["loop"])
            self._metrics = state["metrics"]
            self._started = time.monotonic() - state["seconds"]
            variables = {name: self._variables[name] for name in state["files"]}
        checkpoints.restore(checkpoint, variables)

    def _finish(self, folder: RunFolder) -> dict[str, Any]:
        model, last = self.model, self._metrics[-1]
        if not model.agent.train_step_counter.numpy():
            _log.warning("The budget ended before the first update, so the policy is untrained.")
        if self.evaluate.evaluation.stop_at_success is not None and "success" not in last:
            _log.warning("Evaluation.stop_at_success had no effect: the task reports no success.")
        write_saved_model(model, folder.policy, read_bindings(self.config_text))
        result = {
            "env": self.run.env,
            "agent": self.run.agent_name,
            "curiosity": model.curiosity_name,
            "seed": self.run.seed,
            "versions": {
                "python": platform.python_version(),
                "scme_tf": scme_tf.__version__,
                **{name: importlib.metadata.version(name) for name in PACKAGES},
            },
            "budget": dict([self.run.budget]),
            "used": {**self.loop.used, "seconds": last["seconds"]},
            "evaluation": {
                k: last[k] for k in last if k not in ("steps", "train_episodes", "seconds")
            },
        }
        if self._is_solved():
            result["solved"] = True
        if model.curiosity:
            write_latents(model.curiosity, self.loop.collectors[0], folder.latents)
        folder.write_result(result)
        return result
