"""`format-1/`, `-3/` and `-4/` hold small runs, as releases 0.1.0, 0.3.0 and 0.4.1 wrote them."""

import shutil
from pathlib import Path

import pytest

import scme_tf
from scme_tf import RunSpec, UsageError
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.study import Study
from scme_tf.runs.choices import Choices
from scme_tf.runs.folder import RunFolder
from scme_tf.runs.identity import continued
from scme_tf.runs.migrations import HEADER


@pytest.fixture
def folder(tmp_path):
    return RunFolder(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "run"))


def resume(folder, *choices, **more):
    return scme_tf.train(*choices, root_dir=folder.path, **more)


def as_mario(folder, **replacements):
    text = folder.config.read_text().replace("CartPole-v1", "mario/dense")
    for old, new in replacements.values():
        text = text.replace(old, new)
    folder.config.write_text(text)


def test_a_run_of_format_1_is_reported_evaluated_and_continued_with_its_own_settings(folder):
    result, lines = folder.read_result(), folder.read_metrics()
    assert [run.evaluation for run in find_runs(folder.path)] == [result["evaluation"]]
    assert scme_tf.load(folder.path).evaluate() == result["evaluation"]

    resume(folder, "CartPole-v1")
    assert folder.read_result() == result
    resume(folder, "CartPole-v1", "dqn", steps=4500)
    assert folder.read_metrics()[:2] == lines and folder.read_result()["used"]["steps"] >= 4500
    assert folder.format_version() == 1 and folder.read_spec().get("dqn.hidden") == (16,)


@pytest.mark.parametrize("other", [{"curiosity": "icm"}, {"agent": "a2c"}, {"seed": 1}])
def test_it_is_not_continued_as_another_run(folder, other):
    with pytest.raises(UsageError, match="holds a different run"):
        resume(folder, "CartPole-v1", steps=4500, **other)


@pytest.mark.parametrize(
    ("options", "upgraded"),
    [("None", {"grey": "luma"}), ("{'stage': '1-2'}", {"grey": "luma", "stage": "1-2"})],
)
def test_a_mario_run_of_format_1_keeps_its_grey(folder, options, upgraded):
    as_mario(folder, options=("options = None", f"options = {options}"))
    assert folder.read_spec().task.options == upgraded

    same_command = Choices("mario/dense", gin_params=[f"make_task.options = {options}"])
    assert continued(same_command.resolve(), folder).task.options == upgraded


def test_a_mario_configuration_of_format_1_repeats_its_run_in_a_new_folder(folder):
    as_mario(folder)
    spec = Choices(gin_files=[folder.config]).resolve()
    assert spec.task.options == {"grey": "luma"} and spec.get("SCME.deconvolve") is True


def test_a_mario_run_of_format_2_keeps_its_encoder_in_its_folder_and_in_a_new_one(folder):
    as_mario(folder, version=("format 1\n", "format 2\npixel_encoder.features = 256\n"))
    today = Choices("mario/dense", "a2c").resolve()
    repeated = Choices("mario/dense", gin_files=[folder.config]).resolve()
    centred = [
        s.get("pixel_encoder.centre_rows") for s in (today, continued(today, folder), repeated)
    ]
    assert centred == [True, False, False] and repeated.get("make_task.options") is None


def test_a_scme_plus_run_of_format_3_is_evaluated_continued_and_reported_apart(tmp_path):
    folder = RunFolder(shutil.copytree(Path(__file__).with_name("format-3"), tmp_path / "run"))
    result, lines = folder.read_result(), folder.read_metrics()
    assert "action_share" in folder.config.read_text()
    assert scme_tf.load(folder.path).evaluate() == result["evaluation"]
    resume(folder, "CartPole-v1", "a2c", "scme-plus", steps=700)
    assert folder.read_metrics()[:1] == lines and folder.read_result()["used"]["steps"] >= 700

    new = RunFolder(shutil.copytree(folder.path, tmp_path / "new"))
    new.config.write_text(new.config.read_text().replace("format 3", "format 4"))
    assert len(Study(find_runs(tmp_path)).methods) == 2


def test_seeds_of_both_formats_are_one_experiment_without_a_made_up_success(folder):
    for path in (folder.config, folder.result):
        path.write_text(path.read_text().replace("CartPole-v1", "Acrobot-v1"))
    new = RunFolder(folder.path.with_name("new"))
    new.path.mkdir()
    new.write_spec(folder.read_spec())
    new.write_result(folder.read_result() | {"seed": 1})
    new.write_metrics([line | {"success": 1.0} for line in folder.read_metrics()])

    study = Study(find_runs(folder.path.parent))
    assert len(study.finished("Acrobot-v1", *study.methods)) == 2
    assert not study.has("Acrobot-v1", "success")
    assert Study(find_runs(new.path)).has("Acrobot-v1", "success")


def format_4(name, tmp_path):
    stored = Path(__file__).with_name("format-4") / name
    folder = RunFolder(shutil.copytree(stored, tmp_path / name))
    table = str(Path(__file__).parents[2] / "examples/products.csv")
    folder.config.write_text(folder.config.read_text().replace("/tmp/shop/products.csv", table))
    return folder


@pytest.mark.parametrize("name", ["dqn", "ppo", "a2c", "table"])
def test_a_run_of_format_4_scores_the_same_exports_and_resumes(name, tmp_path, caplog):
    folder = format_4(name, tmp_path)
    result, lines = folder.read_result(), folder.read_metrics()
    run = scme_tf.load(folder.path)
    assert run.evaluate() == pytest.approx(result["evaluation"])
    assert (run.export(tmp_path / "policy") / "saved_model.pb").exists()

    bare = shutil.copytree(folder.path, tmp_path / "bare", ignore=lambda *_: ["checkpoints"])
    assert scme_tf.load(bare).evaluate() == pytest.approx(result["evaluation"])

    [unit] = result["budget"]
    more = result["used"][unit] + 100
    resume(folder, result["env"], result["agent"], result["curiosity"], **{unit: more})
    assert folder.read_metrics()[:2] == lines and folder.read_result()["used"][unit] >= more
    assert "does not repeat" not in caplog.text


def test_a_table_policy_of_format_4_meets_the_users_that_it_met_then(tmp_path):
    """Release 0.4.1 gave this score. With goals from the whole table, it would be 47.5%."""
    assert scme_tf.load(format_4("table", tmp_path).path).evaluate(200)["success"] == 0.325


def test_a_new_seed_of_a_format_4_experiment_is_reported_with_it(tmp_path, trainer):
    old, new = format_4("dqn", tmp_path), RunFolder(tmp_path / "new")
    new.path.mkdir()
    new.write_spec(trainer(gin_files=[old.config], gin_params=["Run.seed = 1"]).spec)
    assert "DqnAgent" in old.config.read_text() and "DqnAgent" not in new.config.read_text()
    assert len({str(run.settings) for run in find_runs(tmp_path)}) == 1


def test_a_new_seed_on_the_same_rules_file_is_reported_with_those_of_format_4(tmp_path):
    old, new = format_4("dqn", tmp_path), RunFolder(tmp_path / "new")
    spec = old.read_spec() | RunSpec.of({"Run.env": "dialogue/env1-Own", "Run.data_dir": "/data"})
    old.result.unlink()
    old.config.write_text(f"{HEADER}4\n{spec.to_gin()}")
    new.path.mkdir()
    new.write_spec(spec)
    new.write_task({"checksums": ["ab" * 32]})
    first, second = find_runs(tmp_path)
    assert first.settings == second.settings and first.settings["data"] == "abababab"
