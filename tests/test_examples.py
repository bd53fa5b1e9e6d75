"""The examples run and learn. `serve_dialogue.py` runs on the main job, in tests/launchers."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import optuna
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["stock_dqn", "stock_ppo"])
@pytest.mark.slow
def test_a_stock_script_learns_with_two_lines_added(name):
    script = EXAMPLES / f"{name}.py"
    assert script.read_text().count("# +\n") == 2
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1]) > 100  # Random play gets 22.


@pytest.mark.slow
def test_tuning_finishes_one_trial_and_prunes_another_early():
    objective = runpy.run_path(str(EXAMPLES / "tune_weight.py"))["objective"]
    study = optuna.create_study(direction="maximize")
    for pruner in (optuna.pruners.NopPruner(), optuna.pruners.ThresholdPruner(lower=1)):
        study.pruner = pruner  # No return on this task is above 0.
        study.optimize(lambda trial: objective(trial, steps=10_000), n_trials=1)
    whole, pruned = study.trials
    assert (whole.state.name, pruned.state.name) == ("COMPLETE", "PRUNED")
    assert (len(whole.intermediate_values), len(pruned.intermediate_values)) == (4, 1)
    assert whole.value == whole.intermediate_values[4]


def test_a_new_method_is_one_class_and_one_gin_file(command, tmp_path):
    flags = ["--env=CartPole-v1", "--agent=a2c", "--steps=10000", "--gin_param=Evaluation.count=1"]
    method = f"--curiosity={EXAMPLES / 'disagreement.gin'}"
    done = command(
        "train", f"--root_dir={tmp_path}", method, *flags, env={"PYTHONPATH": str(EXAMPLES)}
    )
    assert json.loads(done.stdout)["return"] > 50
    assert json.loads((tmp_path / "result.json").read_text())["curiosity"] == "disagreement"
