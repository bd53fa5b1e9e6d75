"""Whole runs on tasks in awkward units."""

import functools
import itertools

import gymnasium
import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from ai_edge_litert.interpreter import Interpreter
from gymnasium import spaces
from scaled_tasks import Cue, Menu

import scme_tf
from scme_tf.agents.ppo import ppo
from scme_tf.runs.folder import RunFolder
from scme_tf.training.model import Model

TIMES = (1.7e9 - 30, 1.7e9 + 30)
FAR = {"actions": spaces.Box(1e9, 1e9 + 1e-3, (1,), np.float64), "best": 1e9 + 6e-4}


def train(task, agent, folder, steps, curiosity=None, **more):
    settings = {"Evaluation.count": 1}
    return scme_tf.train(
        task, agent, curiosity, steps=steps, root_dir=folder / "run", settings=settings, **more
    )


def serving(run, folder):
    return tf.saved_model.load(str(run.export(folder / "export")))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "curiosity", "options"),
    [
        ("dqn", None, {"prize": 1e6}),
        ("dqn", "frontier", {"prize": 1e-6, "shown": (1e20, 2e20)}),
        ("dqn", None, {"offset": 1e9, "space": spaces.Box(0, 1, (1,)), "shown": (4000, 6000)}),
        ("ppo", "frontier", {"prize": 1e-6, "shown": TIMES}),
        ("a3c", None, {"prize": 1e-6, "offset": 1.0, "shown": (1e-25, 2e-25)}),
        ("a2c", None, FAR | {"tolerance": 2e-3}),
    ],
)
def test_the_units_do_not_matter(agent, curiosity, options, tmp_path):
    steps = 10_000 if agent == "dqn" else 20_000
    run = train(functools.partial(Cue, **options), agent, tmp_path, steps, curiosity)
    assert run.evaluation["success"] > 0.9


@pytest.mark.slow
def test_timestamps_keep_their_digits_in_the_policy_and_the_export(tmp_path):
    train(functools.partial(Cue, shown=TIMES), "dqn", tmp_path, 6000)
    run, seen = scme_tf.load(tmp_path / "run"), np.array(TIMES)[:, None]
    assert [run.policy(observation) for observation in seen] == [0, 1]
    policy = serving(run, tmp_path)
    assert policy.signatures["serving_default"](observation=seen)["action"].numpy().tolist() == [
        0,
        1,
    ]
    with pytest.raises(scme_tf.UsageError, match="TFLite.*SavedModel"):
        run.export(tmp_path / "policy.tflite")


@pytest.mark.slow
def test_a_run_keeps_the_units_that_it_began_with(tmp_path):
    days = itertools.count()

    def task():
        return Cue(shown=np.add(TIMES, 86_400 * next(days)), prize=1e6)

    train(task, "a2c", tmp_path, 500)
    before = (tmp_path / "run/task.json").read_text()
    train(task, "a2c", tmp_path, 1000)
    assert '"float64"' in before and (tmp_path / "run/task.json").read_text() == before


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["dqn", "ppo"])
def test_a_tuple_of_masks_is_obeyed_by_the_policy_and_the_exports(agent, tmp_path):
    assert train(Menu, agent, tmp_path, 10_000, "frontier").evaluation["success"] > 0.9
    run, seen = scme_tf.load(tmp_path / "run"), np.ones((1, 1), np.float32)
    masks = np.int8([1, 0]), np.int8([0, 1, 0])
    assert run.policy(seen[0], {"action_mask": masks}).tolist() == [0, 1]
    inputs = {"observation": seen, "action_mask": np.concatenate(masks)[None]}
    policy = serving(run, tmp_path)
    lite = Interpreter(str(run.export(tmp_path / "policy.tflite")))
    for act in (policy.signatures["serving_default"], lite.get_signature_runner()):
        assert np.array(act(**inputs)["action"]).tolist() == [[0, 1]]


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_export_gives_the_actions_of_the_policy(dtype, tmp_path):
    low, high = np.array([[0, 1e6, -np.inf, 5], [1e-6, 1e6 + 1, np.inf, np.inf]], dtype)
    actions = spaces.Box(low, high, dtype=dtype)
    run = train(functools.partial(Cue, actions=actions, best=5, tolerance=9), "a2c", tmp_path, 500)
    policy, seen = serving(run, tmp_path), np.ones((1, 1), np.float32)
    (action,) = policy.signatures["serving_default"](observation=seen)["action"].numpy()
    assert action in actions
    np.testing.assert_allclose(action, run.policy(seen[0]), rtol=1e-5)


@pytest.mark.parametrize(
    "name",
    ["CartPole-v1", "Pendulum-v1", "MountainCarContinuous-v0", "Acrobot-v1", "FrozenLake-v1"],
)
def test_ordinary_tasks_keep_their_own_units(name):
    model = Model(functools.partial(gymnasium.make, name), ppo)
    rewards = model.reward_units
    assert (model.units, rewards.origin, rewards.unit) == ([], 0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["ppo", "a2c"])
def test_an_action_far_out_on_an_open_side_is_found(agent, tmp_path):
    class Spend(toy_tasks.Corridor):
        def __init__(self):
            super().__init__(length=10)
            self.action_space = spaces.Box(0, np.inf, (1,))

        def step(self, action):
            observation, _, *rest = super().step(action)
            return observation, 1 - abs(float(action[0]) / 700 - 1), *rest

    assert train(Spend, agent, tmp_path, None).evaluation["return"] > 8


def test_weights_for_observations_with_another_offset_are_refused(tmp_path):
    source = train(functools.partial(Cue, shown=TIMES), "a2c", tmp_path, 1).root_dir
    later = functools.partial(Cue, shown=(TIMES[0] + 5, TIMES[1] + 5))
    again = train(later, "a2c", tmp_path / "later", 1, init_from=source).root_dir
    assert RunFolder(again).read_task()["units"] == RunFolder(source).read_task()["units"]
    with pytest.raises(scme_tf.UsageError, match="differ .* offset"):
        train(Cue, "a2c", tmp_path / "other", 1, init_from=source)


@pytest.mark.parametrize("noises", [(0.0, 1e-15), (1e-15, 0.0)])
def test_rounding_errors_in_one_task_do_not_keep_its_weights_from_another(tmp_path, noises):
    def task(noise):
        def see(cue):
            return np.array([cue[0], noise * cue[0]])

        space = spaces.Box(-np.inf, np.inf, (2,), np.float64)
        return lambda: gymnasium.wrappers.TransformObservation(Cue(shown=(1.0, 2.0)), see, space)

    source = train(task(noises[0]), "a2c", tmp_path, 1).root_dir
    again = train(task(noises[1]), "a2c", tmp_path / "again", 1, init_from=source).root_dir
    units = RunFolder(source).read_task()["units"]
    assert bool(units) == bool(noises[0]) and RunFolder(again).read_task()["units"] == units
