import gymnasium
import numpy as np
import pytest
import tensorflow as tf
from gymnasium import spaces
from scaled_tasks import Cue, Menu
from tf_agents.specs import tensor_spec

from scme_tf import GymnasiumEnvironment, UsageError
from scme_tf.agents.distributions import ActionHead
from scme_tf.curiosity.scaling import BonusScaler
from scme_tf.environments.actions import ActionMap
from scme_tf.environments.observation_units import measure_observations
from scme_tf.environments.reward_units import RewardUnits
from scme_tf.environments.spaces import spec_of, stack_observations
from scme_tf.nn.features import Features
from scme_tf.training.random_actions import random_actions

INF = np.inf


def box(low, high, dtype=np.float32):
    return spaces.Box(np.array(low, dtype, ndmin=1), np.array(high, dtype, ndmin=1), dtype=dtype)


def test_each_kind_of_range_has_its_own_map():
    actions = ActionMap(box([-2, 0, -INF, 5, -INF], [2, 1e6, INF, INF, -1]), rescale=True)
    u = np.float32([[1, 1, np.log(2), np.log(2), -np.log(2)]]) / 2
    np.testing.assert_allclose(actions(u), [[0.5, 750_000, 0.75, 7, -3]], rtol=1e-6)


def test_the_whole_range_of_a_short_integer_is_spanned():
    actions = ActionMap(box(-32768, 32767, np.int16), rescale=True)
    assert actions(np.float32([[-1], [1]])).tolist() == [[-32768], [32767]]


@pytest.mark.parametrize("seed", range(40))
def test_any_box_gets_varied_actions_of_its_own_from_arrays_and_tensors(seed):
    random = np.random.default_rng(seed)
    dtype = [np.float32, np.float64, np.int32, np.int64][seed % 4]
    is_real = seed % 4 < 2
    width = 10.0 ** random.uniform(*((-9, 12) if is_real else (4, 6)), 4)
    low = width * random.choice([0, -0.5, 1000, -1000, 1e9 if dtype == np.float64 else 1], 4)
    ends = (-INF, INF) if is_real else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    space = box(
        *(
            np.where(random.random(4) < 0.3, dtype(end), bound.astype(dtype))
            for end, bound in zip(ends, (low, low + width), strict=True)
        ),
        dtype,
    )
    actions = ActionMap(space, rescale=True)
    head = ActionHead(tensor_spec.from_spec(actions.spec))
    drawn = head(tf.zeros([50, 1]), None, [50]).sample(seed=(seed, 0)).numpy()
    assert all(len(set(column)) > 2 for column in actions.for_task(drawn).T)

    drawn = np.concatenate([drawn, np.float32([[1e30] * 4, [-1e30] * 4])])
    taken = actions.for_task(drawn)
    assert all(action in space for action in taken)
    sizes = np.median(abs(taken), 0)
    np.testing.assert_allclose(
        actions(tf.constant(drawn)).numpy() / sizes, taken / sizes, 1e-5, 1e-6
    )


@pytest.mark.parametrize("seed", range(40))
def test_two_observations_of_any_size_are_encoded_apart(seed):
    random = np.random.default_rng(seed)
    dtype = [np.float32, np.float64, np.int64, np.uint8][seed % 4]
    gap = {np.int64: 30, np.uint8: 100}.get(dtype) or 10.0 ** random.uniform(-25, 25)
    ratio = {np.float32: 1e6, np.float64: 1e12, np.int64: 10**17, np.uint8: 1}[dtype]
    first = gap * [0, 1, ratio][random.integers(3)]
    space = spaces.Box(0, random.choice([1, 20]), [(1,), (2, 3)][random.integers(2)], dtype)
    task = Cue(space, (first, first + gap))
    task.reset(seed=0)
    seen = [task.look() for _ in range(50)]
    env = GymnasiumEnvironment([task], units=measure_observations(space, seen))

    given = stack_observations(env.given_spec, seen)
    features, batch = Features(env.observation_spec()), env.for_agent(given)
    np.testing.assert_allclose(env.for_agent(tf.constant(given)), batch, rtol=1e-6)
    features.observe(batch)
    assert 0.5 < np.ptp(features.vector(batch), axis=0).max() < 10


@pytest.mark.parametrize(
    ("high", "shown"), [(1, (0, 255)), (255, (0, 1)), (1, (-1000, 1000)), (1, (0, 1))]
)
def test_pixels_end_up_from_0_to_1_whatever_their_bounds_say(high, shown):
    space = spaces.Box(0, high, (8, 8, 3))
    seen = [np.full(space.shape, value, np.float32) for value in shown]
    env = GymnasiumEnvironment([Cue(space, shown)], units=measure_observations(space, seen))
    (pixels,) = Features(env.observation_spec())(env.for_agent(np.stack(seen)))
    assert pixels.shape == (2, 8, 8, 3) and pixels[:, 0, 0, 0].numpy().tolist() == [0, 1]


def test_a_huge_number_that_comes_late_leaves_the_moments_finite():
    features, values = Features(tf.TensorSpec([1])), tf.constant([[-1e30], [1e30]])
    features.observe(values)
    assert features.vector(values).numpy().tolist() == [[-5], [5]]


@pytest.mark.parametrize(
    ("rewards", "lengths", "origin", "unit"),
    [
        ([[0, 0], [0, 1]], [], 0, 1),
        ([[-1, -1], [19]], [], 0, 1),
        ([[-0.1, -0.02], [100]], [], 0, 1),
        ([[0], [2**20]], [], 0, 2**20),
        ([[0], [2**-20]], [], 0, 2**-20),
        ([[-1], [200 * 2**10]], [], 0, 2**10),
        ([[1024], [1025]], [10, 10], 1024, 1),
        ([[1024], [1025]], [10, 11], 0, 1024),
    ],
)
def test_reward_units(rewards, lengths, origin, unit):
    units = RewardUnits()
    for batch in rewards:
        units.observe(batch)
    for length in lengths:
        units.observe_length(length)
    assert (units.origin, units.unit) == (origin, unit)


def test_a_fixed_weight_stays_in_the_units_of_the_task():
    fixed, following = BonusScaler(512.0), BonusScaler(None)
    for scaler in (fixed, following):
        scaler.use_reward_unit(1024.0)
    assert [float(s.weight_for(0.5, most=1.0)) for s in (fixed, following)] == [0.5, 0.25]


@pytest.mark.parametrize(
    ("dtype", "value", "message"),
    [
        (np.uint8, np.array([300]), "holds 300, which does not fit uint8"),
        (np.uint8, [-1], "holds -1, which does not fit uint8"),
        (np.uint8, np.array([np.nan]), "holds nan, which does not fit uint8"),
        (np.float32, np.array([1e40]), r"holds 1e\+40, which does not fit float32"),
    ],
)
def test_an_observation_that_does_not_fit_is_named(dtype, value, message):
    with pytest.raises(UsageError, match=message):
        stack_observations(spec_of(spaces.Box(0, 255, (1,), dtype)), [np.zeros(1, dtype), value])


@pytest.mark.parametrize(
    ("options", "action", "message"),
    [
        ({"offset": 1e40}, 0, r"reward that does not fit float32: 1e\+40"),
        ({}, 2, "action 2 is outside 0 to 1"),
        ({"actions": box(0, 9, np.uint8)}, [300], "action 300 is outside 0 to 9"),
        ({"actions": box(0, 9)}, [np.nan], "action is NaN"),
        ({"actions": box(0, INF, np.float16)}, [1e6], "does not fit float16"),
    ],
)
def test_a_reward_or_an_action_that_does_not_fit_is_named(options, action, message):
    env = GymnasiumEnvironment(Cue(**options))
    env.reset()
    with pytest.raises(UsageError, match=message):
        env.step(action)


@pytest.mark.parametrize("enumerated", [False, True])
@pytest.mark.parametrize("sizes", [(3,), (2, 3), (3, 3), ((2, 3), (4, 1))])
def test_random_and_sampled_choices_obey_a_tuple_of_masks(sizes, enumerated):
    env = GymnasiumEnvironment([Menu(sizes, start=-1) for _ in range(3)], 0, enumerated)
    head, step = ActionHead(tensor_spec.from_spec(env.action_spec())), env.reset()
    for seed in range(6):  # The task raises at a masked choice.
        step = env.step(random_actions(env, step, np.random.default_rng(seed)))
        step = env.step(head(tf.zeros([3, 1]), step.observation, [3]).sample(seed=(seed, 0)))


@pytest.mark.parametrize(
    ("mask", "message"),
    [(([1, 1, 1], [1, 1]), r"lengths \[3, 2\].* have \[2, 3\]"), (([0, 0], [1, 1, 1]), "no legal")],
)
def test_a_faulty_tuple_of_masks_is_named(mask, message):
    task = Menu()
    task.look = lambda: (np.zeros(1), {"action_mask": mask})
    with pytest.raises(UsageError, match=message):
        GymnasiumEnvironment(task).reset()


def test_ordinary_actions_are_left_alone():
    space = gymnasium.make("Pendulum-v1").action_space
    assert ActionMap(space, rescale=True).spec == spec_of(space)
