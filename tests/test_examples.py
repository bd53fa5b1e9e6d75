"""The examples run and learn. `serve_dialogue.py` runs on the main job, in tests/launchers."""

import json
import subprocess
import sys
from pathlib import Path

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


def test_a_new_method_is_one_class_and_one_gin_file(command, tmp_path):
    flags = ["--env=CartPole-v1", "--agent=a2c", "--steps=10000", "--gin_param=Evaluation.count=1"]
    method = f"--curiosity={EXAMPLES / 'disagreement.gin'}"
    done = command(
        "train", f"--root_dir={tmp_path}", method, *flags, env={"PYTHONPATH": str(EXAMPLES)}
    )
    assert json.loads(done.stdout)["return"] > 50
    assert json.loads((tmp_path / "result.json").read_text())["curiosity"] == "disagreement"
