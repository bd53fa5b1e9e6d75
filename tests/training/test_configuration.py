import pytest

from scme_tf import UsageError
from scme_tf.training import config
from scme_tf.training.config import Choices
from scme_tf.training.run_folder import RunFolder
from scme_tf.training.trainer import Trainer


def operative(**choices):
    return Trainer(config.configure(Choices(**choices))).config_text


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
        ({"gin_params": ["SCMEPlus.nope = 1"]}, "nope"),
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
def test_the_saved_configuration_alone_repeats_the_run(tmp_path, choices):
    folder, text = RunFolder(tmp_path), operative(**choices)
    folder.write_config(text)
    assert operative(gin_files=[str(folder.config)]) == text


def test_a_task_chosen_in_gin_gets_its_own_familys_settings():
    assert operative(gin_params=["Run.env = 'CartPole-v1'"]) == operative(env="CartPole-v1")


def test_gin_files_in_the_working_directory_do_not_replace_ours(tmp_path, monkeypatch):
    for name in ("base.gin", "dqn.gin", "agents/dqn.gin", "gin/agents/dqn.gin"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Run.seed = 99")
    monkeypatch.chdir(tmp_path)
    run = config.configure(Choices(agent="dqn"))
    assert (run.seed, run.agent_name) == (0, "dqn")
