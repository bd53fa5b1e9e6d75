"""Whole runs on small tasks: every agent, method and kind of space."""

import itertools

import numpy as np
import pytest

import scme_tf
from scme_tf import UsageError
from scme_tf.runs import gin_files
from scme_tf.runs.choices import Choices
from scme_tf.runs.fixed_policies import evaluate_fixed_policy
from scme_tf.runs.gin_table import GinTable
from scme_tf.runs.shipped import shipped
from scme_tf.training.evaluation import Evaluation
from scme_tf.training.loop import Loop

SHORT = (
    "Evaluation.count = 1",
    "OffPolicyLoop.warm_up_steps = 100",
    "OnPolicyLoop.rollout_steps = 16",
    "sac.hidden = (16,)",
)
AGENTS = shipped("agents")
FORECASTERS = ("scme", "scme-mi", "eps-scme", "icm", "vime", "ride", "disagreement")
METHODS = [*shipped("curiosity"), "e3b+icm+noveld"]


def bound(name, kind, binding):
    return gin_files.read(gin_files.find_file(name, kind)).get(binding)


def has_replay(agent):
    return bound(agent, "agents", "Run.loop").name == "OffPolicyLoop"


def is_episodic(method):
    symbols = [bound(name, "curiosity", "Run.curiosity") for name in method.split("+")]
    return any(getattr(scme_tf, symbol.name).episodic for symbol in symbols if symbol)


def covering_cases():
    """Agents take turns. An episodic method has a path of its own for each loop and pairing."""
    cases = []
    for replays in (True, False):
        agents = [agent for agent in AGENTS if has_replay(agent) == replays]
        for episodic in (True, False):
            turns = itertools.cycle(agents)
            for index, method in enumerate(m for m in METHODS if is_episodic(m) == episodic):
                agent, pays = next(turns), (index + replays) % 2 == 1
                cases += [(agent, method, p) for p in (pays, not pays)[: 1 + episodic]]
    return cases


def assert_trains(train, env, agent, method, *bindings):
    folder = train(*SHORT, *bindings, env=env, agent=agent, curiosity=method, steps=600)
    result = folder.read_result()
    assert (result["agent"], result["curiosity"]) == (agent, method)
    assert result["used"]["steps"] >= 600 and np.isfinite(result["evaluation"]["return"])
    assert folder.latents.exists() == (method in FORECASTERS)
    if folder.latents.exists():
        predicted, actual, bonus = map(
            np.load(folder.latents).get, ("predicted", "actual", "bonus")
        )
        assert predicted.shape == actual.shape == (len(bonus), actual.shape[1])


@pytest.mark.parametrize(
    ("env", "agent", "method"),
    [
        ("toy_tasks:Pixels-v0", "dqn", "scme"),
        ("toy_tasks:Pixels-v0", "a3c", "vime"),
        ("toy_tasks:Pixels-v0", "ppo", "rnd"),
        ("toy_tasks:Nested-v0", "dqn", "icm"),
        ("toy_tasks:Nested-v0", "a2c", "rnd"),
        ("toy_tasks:Continuous-v0", "ppo", "vime"),
        ("toy_tasks:Pixels-v0", "a2c", "scme-plus+frontier"),
        ("MiniGrid-Empty-5x5-v0", "ppo", "e3b"),
        ("toy_tasks:Pixels-v0", "ppo", "ngu+ride+re3"),
        ("toy_tasks:Nested-v0", "dqn", "noveld+disagreement"),
    ],
)
@pytest.mark.slow
def test_spaces_and_methods(train, env, agent, method):
    assert_trains(train, env, agent, method)


def test_the_cases_cover_each_method_and_agent_in_each_way():
    cases, both = covering_cases(), {False, True}
    assert len(cases) <= 60
    for method in METHODS:
        own = [(has_replay(agent), pays) for agent, name, pays in cases if name == method]
        assert [*map(set, zip(*own, strict=True))] == [both, both], method
    for agent in AGENTS:
        own = [(is_episodic(m), pays) for name, m, pays in cases if name == agent and m != "none"]
        assert [*map(set, zip(*own, strict=True))] == [both, both], agent


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "method", "pays"), covering_cases())
def test_every_agent_and_every_method_trains(train, agent, method, pays):
    own = {"slot-dqn": "dialogue/env3-Cafes", "sac": "toy_tasks:Reach-v0"}
    env = own.get(agent, "toy_tasks:Masked-v0")
    assert_trains(train, env, agent, method, f"Run.environment_pays = {pays}")


@pytest.mark.parametrize(
    ("agent", "method", "files"),
    [
        ("dqn", "icm", ["environment-pays.gin"]),
        ("a2c", "e3b", ["environment-pays.gin"]),
        ("a3c", "e3b", []),
        ("ppo", "none", []),
        pytest.param("recurrent-ppo", "none", [], marks=pytest.mark.slow),
    ],
)
def test_agents_learn_the_best_legal_action_and_never_take_an_illegal_one(
    train, agent, method, files
):
    """The task raises at an illegal action, and a quarter of its states have one legal action."""
    env = "toy_tasks:Masked-v0"
    folder = train(
        "Evaluation.count = 1",
        env=env,
        agent=agent,
        curiosity=method,
        steps=30_000,
        gin_files=files,
    )
    assert folder.read_result()["evaluation"]["return"] >= 4.9  # Random play gets 2.8.


@pytest.mark.parametrize("files", [[], ["environment-pays.gin"]])
def test_frontier_finds_the_hilltop_and_the_run_stops_there(train, files):
    """Every step costs the same, so the reward gives no hint of the way."""
    settings = {
        "env": "MountainCar-v0",
        "agent": "ppo",
        "curiosity": "frontier",
        "gin_files": files,
    }
    folder = train("Evaluation.stop_at_success = 0.9", steps=150_000, **settings)
    result = folder.read_result()
    assert result["evaluation"]["success"] >= 0.9 and result["used"]["steps"] < 150_000
    train("Evaluation.stop_at_success = 0.9", steps=300_000, **settings)
    assert folder.read_result() == result


@pytest.mark.parametrize(
    ("scores", "is_solved"),
    [
        ({"return": -200.0}, True),
        ({"return": -201.0}, False),
        ({"return": -201.0, "success": 0.9}, True),
        ({"return": -201.0, "success": 0.8}, False),
    ],
)
def test_either_goal_of_an_evaluation_solves_the_task(scores, is_solved):
    assert Evaluation(stop_at_success=0.9, stop_at_return=-200).is_solved(scores) == is_solved
    assert not Evaluation().is_solved(scores)


@pytest.mark.parametrize("goal", ["high", float("nan")])
def test_a_return_to_stop_at_is_a_number(goal):
    with pytest.raises(UsageError, match="stop_at_return must be a number, not"):
        Evaluation(stop_at_return=goal)


@pytest.mark.parametrize(("limit", "cut_off"), [(2, 1.0), (3, None), (4, None)])
def test_an_evaluation_says_when_it_cut_episodes_off(limit, cut_off):
    choices = Choices("toy_tasks:Corridor-v0", settings={"Evaluation.max_episode_steps": limit})
    assert evaluate_fixed_policy("random", GinTable(choices.resolve())).get("cut_off") == cut_off


def test_the_loop_keeps_the_papers_ratio_of_updates_to_dialogues(trainer):
    trainer = trainer(agent="dqn", curiosity="none")
    loop, counter = trainer.loop, trainer.model.agent.train_step_counter
    while loop.used["steps"] < 1000:
        loop.iterate()
    updates, dialogues = counter.numpy(), loop.used["episodes"]
    for _ in range(30):
        loop.iterate()
    assert abs((counter.numpy() - updates) - (loop.used["episodes"] - dialogues) / 2) < 1


@pytest.mark.parametrize(
    ("env", "method", "binding", "cause"),
    [
        ("CartPole-v1", "none", "dqn.learning_rate = 1e30", "The agent's loss is not finite"),
        ("CartPole-v1", "rnd", "Curiosity.learning_rate = 1e30", "distillation is not finite"),
        (
            "toy_tasks:Pixels-v0",
            "none",
            "dqn.learning_rate = 1e30",
            "The agent's loss is not finite",
        ),
    ],
)
def test_a_loss_that_is_not_finite_stops_the_run_with_and_without_xla(
    train, env, method, binding, cause
):
    with pytest.raises(UsageError, match=cause):
        train(*SHORT, binding, env=env, curiosity=method, steps=2000)


def update_graph(loop):
    loop.iterate()
    return str(loop._update_many.get_concrete_function(np.int32(1)).graph.as_graph_def())


def test_images_do_not_run_under_xla_and_stay_bytes_in_replay(trainer):
    loop = trainer(env="toy_tasks:Pixels-v0", agent="dqn", curiosity="icm").loop
    assert "uint8" in {variable.dtype.name for variable in loop.replay.variables}
    graph = update_graph(loop)
    assert "_XlaMustCompile" not in graph and "Conv2D" in graph


@pytest.mark.parametrize("xla", [True, False])
def test_xla_has_an_off_switch(trainer, xla):
    loop = trainer(env="CartPole-v1", agent="dqn", curiosity="rnd", settings={"Run.xla": xla}).loop
    assert ("_XlaMustCompile" in update_graph(loop)) == xla


@pytest.mark.parametrize("agent", ["dqn", "a3c", "ppo"])
def test_the_update_is_traced_once(train, monkeypatch, agent):
    traces, original = [], Loop._train
    monkeypatch.setattr(Loop, "_train", lambda *arguments: traces.append(1) or original(*arguments))
    train(*SHORT, env="toy_tasks:Corridor-v0", agent=agent, curiosity="none", steps=3000)
    assert len(traces) == 1
