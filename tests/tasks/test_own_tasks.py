"""Tasks and wrappers as other people write them."""

import functools
import json

import gin
import gymnasium
import minigrid.wrappers
import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from gymnasium import spaces, wrappers
from tf_agents.policies import policy_loader

import scme_tf
from scme_tf import GymnasiumEnvironment, UsageError
from scme_tf.environments.stand_in import StandIn, describe_spaces
from scme_tf.runs import choices
from scme_tf.runs.choices import Choices
from scme_tf.tasks import Family, make_task

SMALL = {"Evaluation.count": 1, "Evaluation.episodes": 3, "OnPolicyLoop.rollout_steps": 8}


@pytest.fixture
def quick(tmp_path):
    def run(env, wrappers=(), name="run", **more):
        settings = SMALL | {"make_task.wrappers": wrappers}
        root = tmp_path / name
        return scme_tf.train(env, "a2c", None, steps=300, root_dir=root, settings=settings, **more)

    return run


class Doubled(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, 2 * reward + self.env.length, *rest


def first_episode(env):
    """The rewards that training sees, and the score."""
    env = GymnasiumEnvironment(env, seed=0)
    steps = [env.reset(), *(env.step(0) for _ in range(3))]
    return [float(step.reward) for step in steps[1:]], env.players[0].outcome()["return"]


def test_reward_wrappers_shape_training_and_leave_the_score_alone():
    halved = lambda env: wrappers.TransformReward(env, lambda reward: reward / 2)  # noqa: E731
    assert first_episode(make_task(toy_tasks.Corridor, wrappers=[Doubled])) == ([5, 5, 5], 3)
    assert first_episode(make_task(lambda: halved(toy_tasks.Corridor()))) == ([0.5] * 3, 3)
    for made in (
        lambda: Doubled(toy_tasks.Corridor()),
        lambda: halved(gymnasium.make("Corridor-v0")),
    ):
        assert first_episode(make_task(made))[1] == 3
    limited = make_task(lambda: wrappers.TimeLimit(halved(toy_tasks.Corridor()), 9))
    assert first_episode(limited)[1] == 3
    whole = functools.partial(Doubled, toy_tasks.Corridor())
    assert first_episode(make_task(whole)) == ([5, 5, 5], 15)
    normalised = make_task("toy_tasks:Corridor-v0", wrappers=[wrappers.NormalizeReward, halved])
    rewards, score = first_episode(normalised)
    assert score == 3 != sum(rewards)


def test_a_wrapper_reaches_the_attributes_of_the_task_beneath_it():
    def lengthened(env):
        env.length += 2
        return gymnasium.Wrapper(env)

    env = make_task(toy_tasks.Corridor, wrappers=[lengthened])
    assert env.unwrapped.length == 5
    env.set_wrapper_attr("length", 9)
    assert env.unwrapped.length == 9


def test_normalising_is_left_to_the_policy_whose_statistics_travel_with_it():
    def clipped(env):
        return wrappers.TransformObservation(env, lambda x: np.clip(x, -10, 10), None)

    def squared(env):
        return wrappers.TransformObservation(env, np.square, None)

    stack = [wrappers.NormalizeObservation, clipped, wrappers.FlattenObservation]
    env = make_task(lambda: toy_tasks.Corridor(50), wrappers=stack)
    env.reset()
    assert [env.step(0)[0].item() for _ in range(20)] == [*range(1, 21)]
    with pytest.raises(UsageError, match="Remove NormalizeObservation"):
        make_task(toy_tasks.Corridor, wrappers=[wrappers.NormalizeObservation, squared])


def test_a_task_that_draws_from_the_global_generators_repeats(quick):
    run = quick("toy_tasks:Careless-v0")
    assert run.evaluate() == run.evaluation == quick("toy_tasks:Careless-v0", name="b").evaluation


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_any_generator_and_whole_floats_are_saved_and_restored(bits):
    class Own(toy_tasks.Corridor):
        observation_space = spaces.MultiDiscrete([3, 2**40])

        def reset(self, *, seed=None, options=None):
            if seed is not None:
                self.np_random = np.random.Generator(bits(seed))
            self.time = 0
            return self.np_random.integers(3, size=2).astype(np.float32), {}

        def step(self, action):
            return self.np_random.integers(3, size=2).astype(float), *super().step(action)[1:]

    env, restored = (GymnasiumEnvironment(Own(), seed) for seed in (1, 2))
    for _ in range(10):
        env.step(0)
    restored.set_state(json.loads(json.dumps(env.get_state())))
    np.testing.assert_equal(*([e.step(0) for _ in range(9)] for e in (env, restored)))


@pytest.mark.parametrize("keys", [(2, 10), (0, "b")])
def test_keys_that_are_not_text_are_exported(quick, keys):
    seen = spaces.Dict([(keys[0], spaces.Discrete(2)), (keys[1], spaces.Box(0, 1, (2,)))])
    run = quick(lambda: toy_tasks.Noise(seen, spaces.Discrete(2)))
    served = tf.saved_model.load(str(run.root_dir / "policy"))
    inputs = served.signatures["serving_default"].structured_input_signature[1]
    assert inputs[f"key_{keys[0]}"].dtype == tf.int64
    assert policy_loader.load(str(run.root_dir / "policy")) and run.policy(seen.sample()) in (0, 1)


@pytest.mark.parametrize(
    "space",
    [
        *(space for pair in toy_tasks.SPACES.values() for space in pair),
        spaces.Box(np.float32([0, -np.inf]), np.inf),
        spaces.Box(0, 1, (2,), bool),
        spaces.Box(-(2**62), 2**62 + 1, (1,), np.int64),
    ],
)
def test_spaces_come_back_from_strict_json(space):
    text = json.dumps(describe_spaces(toy_tasks.Noise(space, space), False), allow_nan=False)
    stand_in = StandIn(json.loads(text))
    assert stand_in.observation_space == space and stand_in.reset()[0] in space


def test_what_cannot_be_exported_is_found_before_training(tmp_path):
    class Untracked(tf.keras.layers.Layer):
        def build(self, shape):
            hidden = tf.Variable(1.0)
            self.scale = lambda x: x * hidden

        def call(self, x):
            return self.scale(x)

    settings = {"dqn.encoder": Untracked()}
    with pytest.raises(UsageError, match="cannot be exported"):
        scme_tf.train("CartPole-v1", "dqn", None, root_dir=tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "name",
    [
        "FlatObsWrapper",
        "ImgObsWrapper",
        "FullyObsWrapper",
        "OneHotPartialObsWrapper",
        "RGBImgObsWrapper",
        "RGBImgPartialObsWrapper",
        "DictObservationSpaceWrapper",
        "SymbolicObsWrapper",
        "ViewSizeWrapper",
        "DirectionObsWrapper",
        "PositionBonus",
        "ActionBonus",
        "ReseedWrapper",
        "StochasticActionWrapper",
    ],
)
@pytest.mark.parametrize("from_python", [False, True])
def test_minigrids_own_wrappers_work(name, from_python):
    wrapper, task = getattr(minigrid.wrappers, name), "MiniGrid-Empty-5x5-v0"
    if from_python:
        env = GymnasiumEnvironment(make_task(lambda: wrapper(gymnasium.make(task))), seed=0)
    else:
        env = GymnasiumEnvironment(make_task(task, wrappers=[wrapper]), seed=0)
    steps = [env.reset()]
    while not steps[-1].is_last():
        steps.append(env.step(0))
    outcome = env.players[0].outcome()
    assert (outcome["return"] > 0) == outcome["success"]


def test_only_minigrid_wrappers_that_read_the_mission_get_it():
    def chained(env):
        return minigrid.wrappers.FlatObsWrapper(minigrid.wrappers.FullyObsWrapper(env))

    for wrapper in (chained, gymnasium.Wrapper):
        env = make_task("MiniGrid-Empty-5x5-v0", wrappers=[wrapper])
        assert env.observation_space.shape or env.reset()[0] in env.observation_space
        assert np.shape(env.reset()[0]) == (env.observation_space.shape or ())


@gin.configurable
def repeated(env, times=1):
    return wrappers.FrameStackObservation(env, times)


def test_the_export_records_every_wrappers_settings(quick):
    run = quick("noisy-tv/CartPole-v1", [repeated], gin_params=["repeated.times = 3"])
    assert json.loads((run.root_dir / "policy/environment.json").read_text())["settings"] == {
        "NoisyTV.pixels": "16",
        "make_task.options": "None",
        "make_task.wrappers": "[@repeated]",
        "repeated.times": "3",
    }


def test_a_family_is_one_class_and_one_gin_file(tmp_path, monkeypatch):
    class Hallway(Family):
        prefixes, default_agent = ("hallway/",), "a2c"

        def make(self, name, data_dir, options):
            return toy_tasks.Corridor(int(name.removeprefix("hallway/")), **options)

    (tmp_path / "environments").mkdir()
    (tmp_path / "environments/hallway.gin").write_text("Evaluation.episodes = 7")
    monkeypatch.setattr(choices, "GIN_DIR", tmp_path)
    spec = Choices("hallway/5").resolve()
    assert (spec.get("Run.agent_name"), spec.get("Evaluation.episodes")) == ("a2c", 7)
    assert make_task("hallway/5").length == 5
