"""Numbers from an episode's last `info`, as metrics."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
import toy_tasks
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import scme_tf
from scme_tf import UsageError
from scme_tf.experiments.report import Report
from scme_tf.training.info_metrics import InfoMetrics


@pytest.mark.parametrize(
    ("name", "info"),
    [
        ("a", {"a": True}),
        ("a", {"a": np.bool_(True)}),
        ("a", {"a": np.float16([[1]])}),
        ("a", {"a": Fraction(1)}),
        ("a/b/c", {"a": {"b": {"c": 1}}}),
        ("a/b", {"a": {"c": 5}, "a/b": 1}),
        ("a/0", {"a": {0: 1}}),
        ("info/distance", {"distance": 1}),
        ("info/a", {"info": {"a": 1}, "a": 5}),
    ],
)
def test_any_number_is_found_at_any_depth(name, info):
    assert json.dumps(InfoMetrics([name]).read(info)) == json.dumps({name: 1.0})


@pytest.mark.parametrize(
    "value", [None, math.nan, -math.inf, "3", [1, 2], [1, [2]], {}, 1j, 9**999]
)
def test_anything_else_is_refused_in_a_trial_and_left_out_later(value):
    metrics = InfoMetrics(["a"])
    assert metrics.read({"a": value}) == {}
    with pytest.raises(UsageError, match="Evaluation.metrics has 'a'"):
        metrics.require_in({"a": value}, is_last=True)


@pytest.mark.parametrize("names", ["lives", None, [1], [""], ["?"], ["a\n"]])
def test_names_are_a_list_of_keys(names):
    with pytest.raises(UsageError, match="list of keys"):
        InfoMetrics(names)


@pytest.mark.parametrize("name", ["return", "steps", "distance", "seconds?", "missing/a"])
def test_a_name_of_ours_is_refused_with_the_way_out(name):
    with pytest.raises(UsageError, match=f"write 'info/{name.rstrip('?')}'"):
        InfoMetrics([name])


def test_a_mean_is_over_the_episodes_that_have_the_metric(caplog):
    metrics = InfoMetrics(["a", "b?", "c"])
    episodes = [{"a": 1.0, "c": 1.0}, {"a": 5.0, "c": 1.0}, {"c": 1.0}, {"c": 5.0}]
    for _ in range(2):
        assert metrics.average(episodes) == {"a": 3, "missing/a": 0.5, "missing/b": 1, "c": 2}
    (warning,) = caplog.messages
    assert "2 of 4" in warning and "'a'" in warning


class Arcade(toy_tasks.Corridor):
    """Every second episode has a prize, and text in place of its level."""

    games = 0

    def step(self, action):
        *result, _ = super().step(action)
        self.games += self.time == 1
        info = {"lives": 5 - self.time, "stats": {"coins": 7}, "level": 1, "name": "x"}
        return *result, info | ({} if self.games % 2 else {"prize": 10, "level": "secret"})


def train(folder, metrics, **more):
    settings = {"Evaluation.count": 2, "Evaluation.episodes": 4, "Evaluation.environments": 1}
    settings |= {"Evaluation.metrics": metrics, "OnPolicyLoop.rollout_steps": 8} | more
    return scme_tf.train(
        Arcade, agent="a2c", curiosity=None, steps=500, root_dir=folder, settings=settings
    )


def test_metrics_reach_every_output(tmp_path):
    run = train(tmp_path, ["lives", "stats/coins", "prize?", "level"])
    expected = {"episodes": 4, "return": 3, "length": 3, "lives": 2, "stats/coins": 7}
    expected |= {"prize": 10, "missing/prize": 0.5, "level": 1, "missing/level": 0.5}
    assert run.evaluation == run.evaluate() == expected
    assert json.loads((tmp_path / "result.json").read_text())["evaluation"] == expected
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.value for event in events.Scalars("evaluation/stats/coins")] == [7, 7]
    table = Report().write(tmp_path).with_name("metric-prize.md").read_text()
    assert "10.00 (1 seed, 50% missing)" in table
    again = scme_tf.load(tmp_path, Arcade, settings={"Evaluation.metrics": ["info/lives"]})
    assert again.evaluate()["info/lives"] == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("coins", "no such key. Its keys: 'lives', 'stats/coins'"), ("name?", "gives 'x'")],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, name, message):
    with pytest.raises(UsageError, match=message):
        train(tmp_path / "run", [name])
    assert not list(tmp_path.iterdir())


def test_a_trial_that_was_cut_off_says_nothing_of_a_key(tmp_path):
    run = train(tmp_path, ["later"], **{"Evaluation.max_episode_steps": 2})
    assert run.evaluation["missing/later"] == 1 and "later" not in run.evaluation
