import json

import gymnasium
import numpy as np
import pytest
import toy_tasks
from fakes import FIRST, LAST, MID
from gymnasium import spaces
from tf_agents.environments.utils import validate_py_environment

from scme_tf import GymnasiumEnvironment, UsageError
from scme_tf.environments.actions import ActionMap
from scme_tf.environments.spaces import spec_of, stack_observations
from scme_tf.nn.features import Features
from scme_tf.tasks import make_task


def play(env, steps, action=0):
    return [env.step(np.full(env.batch_size or (), action)) for _ in range(steps)]


@pytest.mark.parametrize("name", toy_tasks.SPACES)
@pytest.mark.parametrize("batched", [False, True])
def test_every_kind_of_space_is_valid(name, batched):
    count = 1 if name == "Nested" else 2  # The validator cannot draw batches of uneven choices.
    envs = [gymnasium.make(f"{name}-v0") for _ in range(count)]
    validate_py_environment(GymnasiumEnvironment(envs if batched else envs[0], seed=0), episodes=3)


@pytest.mark.parametrize("times_out", [False, True])
def test_termination_is_kept_apart_from_truncation(times_out):
    steps = play(GymnasiumEnvironment(toy_tasks.Corridor(2, times_out)), 4)
    assert [s.step_type for s in steps] == [FIRST, MID, LAST, FIRST]
    assert [s.observation[0] for s in steps] == [0, 1, 2, 0]
    assert [s.discount for s in steps] == [1, 1, times_out, 1]


def test_a_seed_repeats_and_each_environment_gets_its_own():
    def start(seed):
        return (
            GymnasiumEnvironment([gymnasium.make("CartPole-v1") for _ in range(2)], seed)
            .reset()
            .observation
        )

    np.testing.assert_array_equal(start(1), start(1))
    assert len({*start(1)[:, 0], *start(2)[:, 0]}) == 4


def test_a_mask_in_the_info_moves_into_the_observation():
    env = GymnasiumEnvironment("Taxi-v4" if "Taxi-v4" in gymnasium.registry else "Taxi-v3", seed=0)
    np.testing.assert_array_equal(
        env.reset().observation["action_mask"], env.get_info()["action_mask"]
    )


def test_enumerated_actions_reach_every_combination_once():
    actions = ActionMap(spaces.MultiDiscrete([2, 3], start=[0, 5]), enumerate_choices=True)
    assert sorted(actions(np.arange(6)).tolist()) == [[a, b] for a in (0, 1) for b in (5, 6, 7)]


def test_minigrid_cells_are_categories():
    env = GymnasiumEnvironment(make_task("MiniGrid-Empty-5x5-v0"))
    assert Features(env.observation_spec()).shapes == [(7 * 7 * (11 + 6 + 3) + 4,)]
    ends = [env.step(action) for action in (0, 2, 2, 1, 2, 2)]  # The first step is the reset.
    assert ends[-1].is_last() and env.get_info()["success"]


@pytest.mark.parametrize(
    "name", ["CartPole-v1", "Pendulum-v1", "MiniGrid-DoorKey-5x5-v0", "dialogue/env3-Cafes"]
)
@pytest.mark.parametrize("before", [0, 1, 40, 260])
def test_saved_state_continues_exactly(name, before):
    original, copy = (
        GymnasiumEnvironment([make_task(name) for _ in range(3)], seed) for seed in (1, 2)
    )
    play(original, before)
    copy.set_state(json.loads(json.dumps(original.get_state())))
    np.testing.assert_equal(play(copy, 30), play(original, 30))


def test_an_environment_that_does_not_repeat_starts_a_new_episode(caplog):
    env = GymnasiumEnvironment([toy_tasks.Unrepeatable(length=50)], 0)
    play(env, 5)
    env.set_state(env.get_state())
    assert play(env, 1)[0].step_type == FIRST and "does not repeat" in caplog.text


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("nan", "observation.* holds NaN"),
        ("shape", r"shape \(2,\), but should have \(1,\)"),
        ("reward", "reward that is NaN or infinite"),
        ("empty mask", "no legal action"),
        ("wide mask", r"shape \(3,\), but there are 2 actions"),
        ("raises", r"toy_tasks.py, line \d+: RuntimeError: out of order"),
        ("exits", "SystemExit"),
        ("two rewards", r"step must be .*one reward.*array\(\[1., 1.\]\)"),
        ("old step", "step must be .*terminated, truncated"),
        ("old reset", r"reset must be \(observation, info dict\)"),
    ],
)
def test_a_faulty_environment_is_named(fault, cause):
    with pytest.raises(UsageError, match=cause):
        play(GymnasiumEnvironment(toy_tasks.Faulty(fault)), 4)


def test_fractions_are_not_rounded_into_a_space_of_bytes():
    spec = spec_of(spaces.Box(0, 255, (2,), np.uint8))
    assert stack_observations(spec, [np.float32([3, 255])]).tolist() == [[3, 255]]
    with pytest.raises(UsageError, match="fractions"):
        stack_observations(spec, [np.float32([0.7, 1])])


def test_a_task_with_its_own_kind_of_generator_plays_on():
    task = toy_tasks.Corridor()
    env = GymnasiumEnvironment(task, seed=0)
    env.reset()
    task.np_random = np.random.RandomState(0)
    assert play(env, 4)[-1].is_first() and json.dumps(env.get_state())


def test_an_environment_that_cannot_close_only_warns(caplog):
    GymnasiumEnvironment(toy_tasks.Faulty("close")).close()
    assert "already gone" in caplog.text


def test_an_unsupported_space_is_named():
    with pytest.raises(UsageError, match="space Sequence"):
        GymnasiumEnvironment(
            toy_tasks.Noise(spaces.Sequence(spaces.Discrete(2)), spaces.Discrete(2))
        )
