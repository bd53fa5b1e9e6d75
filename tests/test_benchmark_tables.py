"""The benchmarks' tables in the docs are those that the kept runs give."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(script, *folders):
    line = [sys.executable, next(ROOT.glob(f"benchmarks/**/{script}.py")), *folders]
    return subprocess.run(line, cwd=ROOT, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "name", "count"),
    [
        ("papers_table results/dialogue-table results/dialogue-greedy", "dialogue-results", 4),
        ("slot_tables results", "dialogue-results", 4),
        ("steps_to_solve results/exploration", "exploration", 3),
    ],
)
def test_the_docs_show_the_tables_of_the_kept_runs(command, name, count):
    tables = [part for part in run(*command.split()).stdout.split("\n\n") if part.startswith("|")]
    page = (ROOT / f"docs/{name}.md").read_text("utf-8")
    assert len(tables) == count
    for table in tables:
        assert table in page


def test_only_seeds_that_finished_every_task_count(tmp_path):
    lines = (ROOT / "results/dialogue-table/runs.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "runs.jsonl").write_text("".join(lines[:-7]))
    assert run("papers_table", tmp_path).stdout.startswith("324 runs, on 3 seeds.")
    (tmp_path / "runs.jsonl").write_text("".join(lines[:500]))
    assert "Intervals need two seeds" in run("papers_table", tmp_path).stderr


def test_a_control_that_takes_random_actions_is_refused():
    refused = run("papers_table", "results/dialogue-table", "results/dialogue-table")
    assert "lacks DQN with epsilon 0" in refused.stderr and not refused.stdout


@pytest.mark.parametrize(
    ("script", "results", "said"),
    [
        ("papers_table", "dialogue-table", "were cut off"),
        ("steps_needed", "pendulum", "(50% cut off)"),
        ("steps_to_solve", "exploration", "/5, 50% cut off"),
    ],
)
def test_no_benchmark_hides_episodes_that_were_cut_off(tmp_path, script, results, said):
    with open(tmp_path / "runs.jsonl", "w") as file:
        for line in (ROOT / "results" / results / "runs.jsonl").read_text().splitlines():
            record = json.loads(line)
            record["evaluation"]["cut_off"] = 0.5
            record["curve"]["cut_off"] = [0.5] * len(record["curve"]["steps"])
            print(json.dumps(record), file=file)
    done = run(script, tmp_path)
    assert said in done.stdout + done.stderr
