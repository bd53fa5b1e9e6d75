import dataclasses
import pickle

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scme_tf import RunSpec, UsageError
from scme_tf.runs import gin_files
from scme_tf.runs.choices import Choices
from scme_tf.runs.folder import RunFolder


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"env": "Nope-v0"}, "Nope"),
        ({"env": "dialogue/env3-Nope"}, "Nope"),
        ({"env": "dialogue/env9-Cafes"}, "9"),
        ({"env": "dialogue/Cafes"}, "env3-Cafes"),
        ({"env": "nowhere:Thing-v0"}, "nowhere"),
        ({"agent": "dqm"}, "Unknown agent 'dqm'.*Did you mean dqn"),
        ({"curiosity": "SCME"}, "Unknown curiosity method 'SCME'"),
        ({"gin_files": ["nope.gin"]}, "nope.gin"),
        ({"gin_params": ["Nope.size = 1"]}, "Nope"),
        ({"gin_params": ["dqn.nope = 1"]}, "nope"),
        ({"gin_params": ["Frontier.nope = 1"]}, "nope"),
        ({"gin_params": ["Run.env = CartPole-v1"]}, "quotes"),
        ({"gin_params": ["dqn.discount = 2"]}, "discount must be a number from 0 to 1"),
        ({"gin_params": ["Run.steps = 5"], "episodes": 5}, "not both"),
        ({"gin_params": ["Run.seed = 5"], "seed": 7}, "Run.seed differently from --seed"),
        ({"gin_params": ["Run.curiosity = @RND"], "curiosity": "icm"}, "from --curiosity"),
        ({"gin_params": ["dqn.double = 'no'"]}, "True or False"),
        ({"gin_params": ["Run.loop = @dqn"]}, "Run.loop must be"),
        ({"gin_params": ["Run.loop = @OffPolicyLoop"], "agent": "a2c"}, "needs Run.loop"),
        ({"gin_params": ["Run.default_budget = 5"]}, "default_budget must be like"),
        ({"gin_params": ["make_task.options = {'mask_bye': 'no'}"]}, "mask_bye must be True"),
        ({"gin_params": ["dqn.discount = %GAMMA"]}, "macro %GAMMA"),
        ({"gin_params": ["dqn.encoder = @nope()"]}, "needs nope"),
        ({"settings": {"weight": 1}}, "like 'Curiosity.weight'"),
        ({"settings": {"dqn.nope": 1}}, "nope"),
        ({"env": gymnasium.make("CartPole-v1")}, "a run needs several"),
        ({"env": dict}, "dict returned a dict"),
        ({"data_dir": "."}, "--data_dir needs --env"),
        ({"env": "Pendulum-v1"}, "DQN needs discrete actions"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(train, tmp_path, choices, cause):
    choices = dict(choices)
    with pytest.raises(UsageError, match=cause):
        train(*choices.pop("gin_params", ()), **choices)
    assert not any(tmp_path.iterdir())


def test_a_broken_data_file_is_named_before_anything_is_written(train, tmp_path):
    (tmp_path / "Shops-rules.json").write_text("{")
    (tmp_path / "Shops.csv").write_text("name\n")
    with pytest.raises(UsageError, match="Shops-rules.json"):
        train(env="dialogue/env3-Shops", data_dir=str(tmp_path))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "choices",
    [
        {"env": "CartPole-v1", "agent": "a3c", "curiosity": "none", "seed": 4, "steps": 9},
        {"env": "CartPole-v1", "gin_params": ["SCME.hidden = (9,)", "Curiosity.weight = 2.0"]},
        {"env": "MiniGrid-Empty-5x5-v0", "curiosity": "eps-scme"},
    ],
)
def test_the_saved_configuration_alone_repeats_the_run(trainer, tmp_path, choices):
    folder, spec = RunFolder(tmp_path), trainer(**choices).spec
    folder.write_spec(spec)
    assert folder.read_spec() == spec == trainer(gin_files=[folder.config]).spec


def test_only_settings_that_act_are_saved(trainer):
    bindings = ["DqnAgent.gradient_clipping = 2.0", "dqn.discount = 0.5"]
    ppo, dqn = (
        trainer(env="CartPole-v1", agent=agent, curiosity="none", gin_params=bindings).spec
        for agent in ("ppo", "dqn")
    )
    ours = {"Run", "Evaluation", "make_task", "OnPolicyLoop", "PPO"}
    assert {name.partition(".")[0] for name in ppo.texts} == ours
    assert [name for name in dqn.texts if "Agent" in name] == ["DqnAgent.gradient_clipping"]


def test_a_task_chosen_in_gin_gets_its_own_familys_settings():
    by_gin = Choices(gin_params=["Run.env = 'MiniGrid-Empty-5x5-v0'"]).resolve()
    assert by_gin == Choices("MiniGrid-Empty-5x5-v0").resolve() and by_gin.get("Evaluation.sample")


def test_gin_files_in_the_working_directory_do_not_replace_ours(tmp_path, monkeypatch):
    for name in ("dqn.gin", "agents/dqn.gin", "gin/agents/dqn.gin", "sweeps/slot-dqn.gin"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Run.seed = 99")
    monkeypatch.chdir(tmp_path)
    spec = Choices(agent="dqn", gin_files=["sweeps/slot-dqn-bye.gin"]).resolve()
    assert (spec.get("Run.seed"), spec.get("Run.agent_name")) == (None, "dqn")


def test_a_spec_is_a_value():
    spec = Choices("CartPole-v1", settings={"dqn.hidden": [8]}).resolve()
    same = Choices("CartPole-v1", gin_params=["WIDTH = 8", "dqn.hidden = [%WIDTH]"]).resolve()
    spec.get("dqn.hidden").append(9)
    assert len({spec, same, pickle.loads(pickle.dumps(spec))}) == 1
    assert spec != Choices("CartPole-v1", settings={"dqn.hidden": [9]}).resolve()
    with pytest.raises(dataclasses.FrozenInstanceError):
        spec.bindings = ()


LITERALS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(LITERALS)
def test_any_plain_value_comes_back_from_gin_text(value):
    spec = RunSpec.of({"a.b": value, "c.d": 1})
    assert gin_files.read(spec.to_gin()).get("a.b") == value


def test_blocks_scopes_includes_and_windows_line_ends_are_read(tmp_path):
    (tmp_path / "inner.gin").write_text("RATE = 1\nleft/net.units = %RATE\n")
    text = "\ufeffinclude 'inner.gin'\nnet:\n  act = @left/relu()\n  size = [\n1,\n]\nRATE = 2"
    (tmp_path / "outer.gin").write_text(text, newline="\r\n")
    assert gin_files.read(tmp_path / "outer.gin").texts == {
        "left/net.units": "2",
        "net.act": "@left/relu()",
        "net.size": "[1]",
    }


@pytest.mark.parametrize(
    ("choices", "agent", "method"),
    [
        ({}, "slot-dqn", "None"),
        ({"curiosity": "rnd"}, "slot-dqn", "@RND"),
        ({"agent": "dqn"}, "dqn", "@Frontier"),
        ({"env": "CartPole-v1"}, "ppo", "@Frontier"),
        ({"env": "Pendulum-v1"}, "ppo", "@Frontier"),
        ({"env": "toy_tasks:Reach-v0"}, "sac", "@Frontier"),
    ],
)
def test_the_default_agent_follows_the_task(choices, agent, method):
    spec = Choices(**choices).resolve()
    assert (spec.get("Run.agent_name"), spec.texts["Run.curiosity"]) == (agent, method)


def test_search_columns_may_be_bound_on_the_run():
    settings = {"Run.data_dir": "/shop/products.csv", "Run.search_by": ["size"]}
    task = Choices(settings=settings).resolve().task
    assert task == ("dialogue/env3-products", "/shop/products.csv", {"search_by": ["size"]})
