"""From a table to a policy, with the table described only once."""

import json
import shutil
from pathlib import Path

import pytest

from scme_tf import UsageError
from scme_tf.dialogue import load_domain
from scme_tf.experiments import sweep
from scme_tf.experiments.report.records import find_runs
from scme_tf.launchers.common import Parser, choices_from
from scme_tf.training import commands
from scme_tf.training.config import Choices

SAMPLE = Path(__file__).parents[2] / "examples" / "products.csv"


def parse(*flags):
    parser = Parser("")
    parser.add_data_dir()
    parser.add_search_by()
    return parser.parse_args(flags)


def test_a_sweep_is_named_after_the_table_and_keeps_its_columns(tmp_path):
    flags = parse(f"--data_dir={SAMPLE}", '--search_by=Size, "Colour, main"')
    jobs = sweep.plan(tmp_path, choices_from(flags))
    described = {(job.choices.env, job.choices.search_by) for job in jobs}
    assert described == {("dialogue/env3-products", ("colour, main", "size"))}


def test_a_run_remembers_its_table_and_outlives_edits_to_it(tmp_path):
    table, run = Path(shutil.copy(SAMPLE, tmp_path)), tmp_path / "run"
    small = ["Evaluation.count = 1", "Evaluation.episodes = 5"]
    flags = parse(f"--data_dir={table}", "--search_by=colour,size,brand")
    commands.train(run, choices_from(flags, curiosity="none", episodes=1, gin_params=small))
    before = find_runs(run)[0].settings
    with pytest.raises(UsageError, match="different run"):
        commands.train(run, Choices(curiosity="none", data_dir=str(SAMPLE), gin_params=small))
    (tmp_path / "moved").mkdir()
    table = table.rename(tmp_path / "moved" / table.name)
    choices = Choices(curiosity="none", episodes=60, data_dir=str(table), gin_params=small)
    result = commands.train(run, choices)
    assert find_runs(run)[0].settings != before  # So a report keeps two tables apart.
    assert result["env"] == "dialogue/env3-products" and result["used"]["episodes"] >= 60
    served = json.loads((run / "policy" / "environment.json").read_text())
    assert served["search_by"] == ["brand", "colour", "size"]

    table.write_text("sku,size,brand,colour\nq7,xxs,acme,amber\n")
    transcripts = commands.evaluate(run, Choices(), show=5)[1]
    assert "amber" in "".join(transcripts)
    with pytest.raises(UsageError, match="does not fit search_by"):
        commands.evaluate(run, Choices(search_by=("brand", "size", "sku")))


def test_a_slot_policy_leaves_its_table_for_other_domains_and_columns(tmp_path):
    small = ["Evaluation.count = 1", "Evaluation.episodes = 3"]
    table = {"data_dir": str(SAMPLE), "search_by": ("colour",), "gin_params": small}
    commands.train(tmp_path, Choices(agent="slot-dqn", curiosity="none", episodes=1, **table))

    def slots(choices):
        return commands.load_model(tmp_path, choices).task().domain.ontology.constraint_slots

    hotels = load_domain("Hotels").ontology.constraint_slots
    assert slots(Choices("dialogue/env3-Hotels")) == hotels
    assert slots(Choices("dialogue/env3-Hotels", data_dir=str(tmp_path))) == hotels
    assert slots(Choices(search_by=("brand", "size"))) == ("brand", "size")
    assert slots(Choices("dialogue/env6-products")) == ("colour",)
    assert slots(Choices("dialogue/env3-renamed", data_dir=str(SAMPLE))) == ("colour",)


def test_a_slot_policy_is_exported_for_a_table_that_it_never_saw(command, tmp_path):
    small = ["Evaluation.count = 1", "Evaluation.episodes = 3"]
    choices = Choices("dialogue/env3-Hotels", "slot-dqn", "none", episodes=1, gin_params=small)
    commands.train(tmp_path / "run", choices)
    table = [f"--data_dir={SAMPLE}", "--search_by=colour,size", "--env=dialogue/env3-products"]
    command("export", f"--root_dir={tmp_path / 'run'}", f"--output={tmp_path / 'shop'}", *table)
    task = json.loads((tmp_path / "shop/environment.json").read_text())
    assert (task["env"], task["search_by"]) == ("dialogue/env3-products", ["colour", "size"])
    assert "request_colour" in task["action_names"]
