"""`format-1/`, `-3/` and `-4/` hold small runs, as releases 0.1.0, 0.3.0 and 0.4.1 wrote them."""

import dataclasses
import shutil
from pathlib import Path

import pytest

from scme_tf import UsageError
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.study import Study
from scme_tf.training import commands, config
from scme_tf.training.config import Choices
from scme_tf.training.migrations import LATER_SETTINGS
from scme_tf.training.run_folder import RunFolder


@pytest.fixture
def folder(tmp_path):
    return RunFolder(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "run"))


def test_a_run_of_format_1_is_reported_evaluated_and_continued_with_its_own_settings(folder):
    result, lines = folder.read_result(), folder.read_metrics()
    assert [run.evaluation for run in find_runs(folder.path)] == [result["evaluation"]]
    assert commands.evaluate(folder.path, Choices())[0] == result["evaluation"]

    assert commands.train(folder.path, Choices(env="CartPole-v1")) == result
    commands.train(folder.path, Choices(env="CartPole-v1", agent="dqn", steps=4500))
    assert folder.read_metrics()[:2] == lines and folder.read_result()["used"]["steps"] >= 4500
    assert folder.format_version() == 1 and folder.read_config()["dqn.hidden"] == "(16,)"


@pytest.mark.parametrize("other", [{"curiosity": "icm"}, {"agent": "a2c"}, {"seed": 1}])
def test_it_is_not_continued_as_another_run(folder, other):
    with pytest.raises(UsageError, match="holds a different run"):
        commands.train(folder.path, Choices(env="CartPole-v1", steps=4500, **other))


@pytest.mark.parametrize(
    ("options", "upgraded"),
    [("None", {"grey": "luma"}), ("{'stage': '1-2'}", {"grey": "luma", "stage": "1-2"})],
)
def test_a_mario_run_of_format_1_keeps_its_grey(folder, options, upgraded):
    text = folder.config.read_text().replace("CartPole-v1", "mario/dense")
    folder.config.write_text(text.replace("options = None", f"options = {options}"))
    assert folder.read_config()["make_task.options"] == repr(upgraded)

    same_command = Choices("mario/dense", gin_params=[f"make_task.options = {options}"])
    config.configure_for(folder, same_command)
    assert config.gin.query_parameter("make_task.options") == upgraded


def test_a_mario_configuration_of_format_1_repeats_its_run_in_a_new_folder(folder):
    folder.config.write_text(folder.config.read_text().replace("CartPole-v1", "mario/dense"))
    config.configure(Choices(gin_files=[str(folder.config)]))
    assert config.gin.query_parameter("make_task.options") == {"grey": "luma"}
    assert config.gin.query_parameter("SCME.deconvolve") is True


def test_a_mario_run_of_format_2_keeps_its_encoder_in_its_folder_and_in_a_new_one(folder):
    text = folder.config.read_text().replace("CartPole-v1", "mario/dense")
    encoder = config.find_file("a2c", "agents").read_text() + "pixel_encoder.features = 256\n"
    folder.config.write_text(text.replace("format 1", "format 2") + encoder)

    config.configure(Choices("mario/dense", "a2c"))
    assert config.gin.query_parameter("pixel_encoder.centre_rows") is True
    config.configure_for(folder, Choices("mario/dense", "a2c"))
    assert config.gin.query_parameter("pixel_encoder.centre_rows") is False
    config.configure(Choices("mario/dense", "a2c", gin_files=[str(folder.config)]))
    assert config.gin.query_parameter("pixel_encoder.centre_rows") is False
    assert config.gin.query_parameter("make_task.options") is None


def test_a_scme_plus_run_of_format_3_is_evaluated_continued_and_reported_apart(tmp_path):
    folder = RunFolder(shutil.copytree(Path(__file__).with_name("format-3"), tmp_path / "run"))
    result, lines = folder.read_result(), folder.read_metrics()
    assert "action_share" in folder.config.read_text()
    assert commands.evaluate(folder.path, Choices())[0] == result["evaluation"]
    commands.train(folder.path, Choices("CartPole-v1", "a2c", "scme-plus", steps=700))
    assert folder.read_metrics()[:1] == lines and folder.read_result()["used"]["steps"] >= 700

    new = RunFolder(shutil.copytree(folder.path, tmp_path / "new"))
    new.config.write_text(new.config.read_text().replace("format 3", "format 4"))
    assert len(Study(find_runs(tmp_path)).methods) == 2


def test_seeds_of_both_formats_are_one_experiment_without_a_made_up_success(folder):
    new = RunFolder(shutil.copytree(folder.path, folder.path.with_name("new")))
    for run in (folder, new):
        for path in (run.config, run.result):
            path.write_text(path.read_text().replace("CartPole-v1", "Acrobot-v1"))
    later = "".join(f"{name} = {value}\n" for name, value in LATER_SETTINGS.items())
    new.config.write_text(new.config.read_text().replace("format 1", "format 2") + later)
    new.write_result(new.read_result() | {"seed": 1})
    new.write_metrics([line | {"success": 1.0} for line in new.read_metrics()])

    study = Study(find_runs(folder.path.parent))
    assert len(study.finished("Acrobot-v1", *study.methods)) == 2
    assert not study.has("Acrobot-v1", "success")
    assert Study(find_runs(new.path)).has("Acrobot-v1", "success")


@pytest.mark.parametrize("name", ["dqn", "ppo", "a2c", "table"])
def test_a_run_of_format_4_scores_the_same_exports_and_resumes(name, tmp_path):
    stored = Path(__file__).with_name("format-4") / name
    folder = RunFolder(shutil.copytree(stored, tmp_path / "run"))
    table = Path(__file__).parents[2] / "examples/products.csv"
    folder.config.write_text(
        folder.config.read_text().replace("/tmp/shop/products.csv", str(table))
    )
    result, lines = folder.read_result(), folder.read_metrics()
    assert commands.evaluate(folder.path, Choices())[0] == pytest.approx(result["evaluation"])

    commands.export(folder.path, tmp_path / "policy", None, Choices())
    assert (tmp_path / "policy/saved_model.pb").exists()

    [unit] = result["budget"]
    more = {unit: result["used"][unit] + 100}
    same = Choices(result["env"], result["agent"], gin_files=[str(folder.config)])
    commands.train(
        folder.path, dataclasses.replace(same, gin_params=[f"Run.{unit} = {more[unit]}"])
    )
    assert folder.read_metrics()[:2] == lines and folder.read_result()["used"][unit] >= more[unit]
