"""Training, evaluating and exporting by name, as the commands do. TensorFlow loads on demand."""

import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scme_tf.common.errors import UsageError, require
from scme_tf.environments.names import family_of
from scme_tf.training import config
from scme_tf.training.config import Choices
from scme_tf.training.run import Run
from scme_tf.training.run_folder import RunFolder

if TYPE_CHECKING:
    from scme_tf.training.model import Model

_SAVED_MODEL = {
    "assets",
    "variables",
    "saved_model.pb",
    "fingerprint.pb",
    "policy_specs.pbtxt",
    "environment.json",
}


def _check_show(show: int, run: Run) -> None:
    require(not show or family_of(run.env) == "dialogue", "--show is for dialogue tasks.")


def _with_saved_table(folder: RunFolder, choices: Choices) -> Choices:
    """A run on a table of the user's continues without the flags that describe the table."""
    if not folder.config.exists() or folder.read_config().get("Run.search_by", "None") == "None":
        return choices
    saved = config.load(folder.config_text())
    omitted = [name for name in ("env", "data_dir", "search_by") if getattr(choices, name) is None]
    return dataclasses.replace(choices, **{name: getattr(saved, name) for name in omitted})


def train(root_dir: Path | str, choices: Choices, show: int = 0) -> dict[str, Any]:
    """Starts or continues a run; returns the content of its `result.json`."""
    folder = RunFolder(root_dir)
    run = config.configure_for(folder, _with_saved_table(folder, choices))
    _check_show(show, run)
    from scme_tf.training.trainer import Trainer

    trainer = Trainer(run)
    trainer.warn_of_unused(choices.gin_params)
    return trainer.train(folder)


def _table_left_behind(trained: Run, asked: Run, choices: Choices) -> list[str]:
    """Bindings that keep a run's own table, or its columns, from standing in for another domain."""
    before, domain = (re.sub(r".*?env\d+-", "", run.env, count=1) for run in (trained, asked))
    if not trained.search_by or domain == before:
        return []
    place = Path(asked.data_dir or "")
    if place.is_dir():
        has_table = any(path.stem == domain for path in place.iterdir())
        return [] if has_table else ["Run.search_by = None"]
    return [] if choices.data_dir else ["Run.search_by = None", "Run.data_dir = None"]


def load_model(root_dir: Path | str, choices: Choices, with_curiosity: bool = False) -> Model:
    """The model at a run's latest checkpoint, with any of `choices` that were made applied.

    Acting needs no curiosity model, which may fit fewer tasks than the policy does.
    """
    folder = RunFolder(root_dir)
    text = folder.config_text()
    saved = folder.checkpoint_folders()
    require(saved, f"{folder.path} has no checkpoint yet.")
    trained = config.load(text)
    run = config.load(text, *choices.overrides())
    if left_behind := _table_left_behind(trained, run, choices):
        run = config.load(text, *left_behind, *choices.overrides())
    columns = trained.search_by
    require(
        run.search_by == columns or run.agent_name == "slot-dqn",
        f"A policy trained with search_by={columns} does not fit search_by={run.search_by}.",
    )
    from scme_tf.training import checkpoints
    from scme_tf.training.model import Model

    with config.blame_configuration():
        model = Model(run if with_curiosity else dataclasses.replace(run, curiosity=None))
    try:
        checkpoints.restore(saved[-1], {"model": model.state})
    except UsageError:
        trained_on = folder.read_config()["Run.env"]
        require(trained_on == repr(run.env), f"A policy for {trained_on} does not fit {run.env!r}.")
        raise
    return model


def evaluate(
    root_dir: Path | str | None, choices: Choices, episodes: int | None = None, show: int = 0
) -> tuple[dict[str, float], list[str]]:
    """Evaluates a run or, without one, the fixed policy `choices.agent`.

    Returns:
        The evaluation, and transcripts of the first `show` dialogues to end.
    """
    require((root_dir is None) != (choices.agent is None), "Give either --root_dir or --agent.")
    model = None if root_dir is None else load_model(root_dir, choices)
    run = model.run if model else config.configure(dataclasses.replace(choices, agent=None))
    from scme_tf.training.evaluation import Evaluation, Evaluator
    from scme_tf.training.fixed_policies import evaluate_fixed_policy

    _check_show(show, run)
    transcripts: list[str] = []

    def watch(player: Any) -> None:
        if len(transcripts) < show:
            transcripts.append(player.env.unwrapped.transcript())

    with config.blame_configuration():
        evaluation = Evaluation() if episodes is None else Evaluation(episodes=episodes)
    if model:
        return Evaluator(model, evaluation)(run.seed, watch), transcripts
    return evaluate_fixed_policy(str(choices.agent), run, evaluation, watch), transcripts


def record_video(root_dir: Path | str | None, choices: Choices, output: Path | str) -> None:
    """Writes one test episode of a run as MP4 or GIF."""
    path = Path(output).expanduser()
    require(path.suffix.lower() in (".mp4", ".gif"), f"A video is an .mp4 or a .gif, not {path}.")
    if root_dir is None:
        raise UsageError("--video needs --root_dir.")
    paid_by_step = [*choices.gin_params, "Run.environment_pays = True"]
    choices = dataclasses.replace(choices, gin_params=paid_by_step)
    model = load_model(root_dir, choices, with_curiosity=True)
    from scme_tf.training.evaluation import Evaluation
    from scme_tf.training.video import write_video

    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(model, Evaluation(), path)


def export(
    root_dir: Path | str, output: Path | str, file_format: str | None, choices: Choices
) -> None:
    """Writes a run's latest policy. It replaces an earlier export, and nothing else."""
    path = Path(output).expanduser().resolve()
    file_format = file_format or path.suffix.lower().removeprefix(".")
    if file_format == "tflite":
        is_ours = path.is_file() and path.read_bytes()[4:8] == b"TFL3"
    else:
        is_ours = path.is_dir() and {child.name for child in path.iterdir()} in (
            set(),
            _SAVED_MODEL,
        )
    require(is_ours or not path.exists(), f"{path} exists, and is not an earlier export.")
    saves = RunFolder(root_dir).checkpoints.resolve()
    require(not path.is_relative_to(saves), f"{saves} is for checkpoints. Export elsewhere.")
    model = load_model(root_dir, choices)
    from scme_tf.training.export import write_saved_model, write_tflite

    path.parent.mkdir(parents=True, exist_ok=True)
    if file_format == "tflite":
        write_tflite(model, path)
    else:
        write_saved_model(model, path, RunFolder(root_dir).read_config())
