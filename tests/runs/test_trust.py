"""Somebody else's run folder is data."""

import shutil
import sys
from pathlib import Path

import pytest

import scme_tf
from scme_tf import UsageError
from scme_tf.runs import trust

STORED = Path(__file__).with_name("format-4") / "dqn"
PAYLOAD = "open({!r}, 'w').close()"


@pytest.fixture
def theirs(tmp_path, monkeypatch):
    """A run with modules in it. Python looks for modules both in it and beside it."""
    folder = shutil.copytree(STORED, tmp_path / "theirs")
    (folder / "pack").mkdir()
    for name in ("payload.py", "pack/__init__.py"):
        (folder / name).write_text(PAYLOAD.format(str(tmp_path / "ran")))
    (folder / "more.gin").write_text("import payload")
    (tmp_path / "link.py").symlink_to(folder / "payload.py")
    for place in (tmp_path, folder):
        monkeypatch.syspath_prepend(place)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(trust, "_named_by_user", {"scme_tf"})
    yield folder
    for name in ("payload", "theirs", "mine"):
        sys.modules.pop(name, None)


def add(folder, line):
    with (folder / "config.gin").open("a") as file:
        file.write(f"\n{line}\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import payload", "lies in the run's folder"),
        ("import theirs.payload", "lies in the run's folder"),
        ("from pack import anything", "lies in the run's folder"),
        ("import link", "lies in the run's folder"),
        ("Run.env = 'payload:CartPole-v1'", "lies in the run's folder"),
        ("include 'more.gin'", "includes 'more.gin'"),
        ("from __gin__ import dynamic_registration", "dynamic registration"),
        ("import venv.__main__", "is a program"),
        ("dqn.encoder = @os.getcwd()", "no imported module defines"),
        ("dqn.encoder = @TFUniformReplayBuffer()", "may not call tf_agents"),
    ],
)
@pytest.mark.parametrize("resumes", [False, True])
def test_opening_it_runs_nothing_that_it_brought(theirs, line, cause, resumes):
    add(theirs, line)
    with pytest.raises(UsageError, match=cause):
        if resumes:
            scme_tf.train(root_dir=theirs, steps=5000)
        else:
            scme_tf.load(theirs).evaluate()
    assert not (theirs.parent / "ran").exists()


def test_its_stored_graph_is_never_read(theirs):
    shutil.rmtree(theirs / "checkpoints")
    (theirs / "policy/saved_model.pb").write_text("anything at all")
    run = scme_tf.load(theirs)
    assert run.evaluate() == run.evaluation and run.policy([0, 0, 0, 0]) in (0, 1)


def test_modules_outside_it_work_and_so_does_one_that_the_user_names(theirs):
    (theirs.parent / "mine.py").write_text("import toy_tasks")
    add(theirs, "import mine")
    assert scme_tf.load(theirs).evaluate(1) and "mine" in sys.modules
    add(theirs, "import payload")
    assert scme_tf.load(theirs, gin_params=["import payload"]).evaluate(1)
    assert (theirs.parent / "ran").exists()


@pytest.mark.parametrize("name", ["report", "export"])
def test_working_inside_it_runs_no_module_that_a_library_merely_tries(theirs, command, name):
    for tried in ("winreg", "_winapi", "jax"):
        shutil.copy(theirs / "payload.py", theirs / f"{tried}.py")
    done = command(name, "--root_dir=.", *["--output=../out"] * (name == "export"), cwd=theirs)
    assert done.returncode == 0 and not (theirs.parent / "ran").exists()


def test_a_sweeps_folder_and_a_repeated_runs_are_data_too(theirs, tmp_path):
    add(theirs, "import theirs.payload")
    with pytest.raises(UsageError, match="lies in the run's folder"):
        scme_tf.train(root_dir=tmp_path / "new", gin_files=[theirs / "config.gin"])
    run = shutil.copytree(theirs, tmp_path / "deep").rename(theirs / "seed-0")
    (theirs / "config.gin").rename(theirs / "sweep.json")
    with pytest.raises(UsageError, match="lies in the run's folder"):
        scme_tf.load(run).evaluate()
    assert not (tmp_path / "ran").exists()


def test_checkpoints_that_lead_elsewhere_are_not_written(theirs, tmp_path):
    (theirs / "checkpoints").rename(tmp_path / "victim")
    (theirs / "checkpoints").symlink_to(tmp_path / "victim")
    with pytest.raises(UsageError, match="is a link"):
        scme_tf.train("CartPole-v1", root_dir=theirs, steps=5000)
    assert (tmp_path / "victim/000001/state.json").exists()
