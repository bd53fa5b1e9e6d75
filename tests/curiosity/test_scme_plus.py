import gin
import numpy as np
import pytest
import tensorflow as tf
from fakes import ACTION, STATE, random_transitions, set_output
from tf_agents.specs import BoundedTensorSpec

from scme_tf import SCMEPlus, Transitions
from scme_tf.common.compilation import compiled
from scme_tf.curiosity.visits import Trail, count_visits


def visits(means, first=(0,), scale=1.0, remembered=8, pieces=1):
    """Of one environment, with one latent dimension."""
    means = np.float32(means)[None, :, None]
    is_first = np.isin(np.arange(means.shape[1]), first)[None]
    trail, found = Trail(tf.zeros([1, remembered, 1]), tf.zeros([1, remembered])), []
    for part, starts in zip(*(np.split(x, pieces, 1) for x in (means, is_first)), strict=True):
        counts, trail = count_visits(
            tf.constant(part), tf.fill(part.shape, scale), tf.constant(starts), trail
        )
        found += counts[0].numpy().tolist()
    return found


@pytest.mark.parametrize("pieces", [1, 2, 6])
def test_visits_are_counted_within_the_episode_however_it_is_cut(pieces):
    counted = visits([0, 50, 0, 0, 0, 0], first=(0, 4), pieces=pieces)
    np.testing.assert_allclose(counted, [0, 0, 1, 2, 0, 1], atol=1e-3)


@pytest.mark.parametrize("pieces", [1, 5])
def test_only_the_latest_steps_are_remembered(pieces):
    np.testing.assert_allclose(visits([3] * 5, remembered=2, pieces=pieces), [0, 1, 2, 2, 2])
    np.testing.assert_allclose(visits([3] * 5, remembered=0, pieces=pieces), [0] * 5)


def test_a_near_state_counts_by_its_overlap():
    assert visits([1, 2], scale=0.5)[1] == pytest.approx(np.exp(-(2**2) / 8))


def test_a_feature_that_is_on_one_time_in_four_has_a_rarity_of_three():
    """(1 - p)² / (p (1 - p)) where it is on, and p / (1 - p) where it is off."""
    observation = np.zeros((4, 2, 5), np.float32)
    observation[0, 1, 2] = 1
    batch = random_transitions(4)._replace(
        observation=tf.constant(observation), novelty=tf.constant([[1.0], [1.0], [0.5], [0.0]])
    )
    model = SCMEPlus(STATE, ACTION)
    model.observe(batch)
    np.testing.assert_allclose(model.raw_bonus(batch), [3, 1 / 3, 1 / 6, 0], rtol=1e-3)


@pytest.mark.parametrize(("keys", "rarity"), [(["view"], [1] * 4), (["key", "view"], [4, 4 / 3])])
def test_pixels_add_one_to_the_rarity_whatever_they_show(keys, rarity):
    """The first arrival has the key, and the second a white view."""
    specs = {
        "key": BoundedTensorSpec([1], tf.float32, 0, 1),
        "view": BoundedTensorSpec([8, 8, 1], tf.uint8, 0, 255),
    }
    seen = {"key": np.zeros((4, 2, 1), np.float32), "view": np.zeros((4, 2, 8, 8, 1), np.uint8)}
    seen["key"][0, 1], seen["view"][1, 1] = 1, 255
    batch = random_transitions(4)._replace(
        observation={key: tf.constant(seen[key]) for key in keys}, novelty=tf.ones([4, 1])
    )
    model = SCMEPlus({key: specs[key] for key in keys}, ACTION)
    model.observe(batch)
    np.testing.assert_allclose(model.raw_bonus(batch)[: len(rarity)], rarity, rtol=1e-3)


def test_after_learning_static_makes_no_state_new_and_a_move_does():
    generator = np.random.default_rng(0)

    def seen(cells):
        static = generator.random((*np.shape(cells), 8))
        return tf.constant(np.concatenate([np.eye(4)[cells], static], -1), tf.float32)

    model = SCMEPlus(BoundedTensorSpec([12], tf.float32, 0, 1), ACTION, learning_rate=3e-3)
    model.build()
    learn = compiled(model.learn)
    for _ in range(600):
        start, action = generator.integers(4, size=128), generator.integers(3, size=128)
        cells = np.stack([start, (start + action) % 4], 1)
        learn(Transitions(seen(cells), tf.constant(action[:, None]), tf.ones([128, 1], bool)))
    is_first = tf.constant([[True, False, False, False]])
    novelty, _ = model.novelty(seen([[0, 0, 0, 1]]), is_first, model.initial_memory(1))
    np.testing.assert_allclose(novelty[0], [1, 1 / 2, 1 / 3, 1], atol=0.08)


@pytest.mark.parametrize(("reward", "weight"), [(0.0, 0.005), (-0.04, 0.02), (1.0, 0.03)])
def test_the_weight_follows_the_reward_up_to_a_lower_limit_than_other_methods(reward, weight):
    model = SCMEPlus(STATE, ACTION)
    model.bonus(random_transitions(4)._replace(novelty=tf.ones([4, 1])), tf.fill([4, 1], reward))
    assert model.weight == pytest.approx(weight)


def test_python_and_gin_override_the_weight():
    assert SCMEPlus(STATE, ACTION, weight=0.5).weight == 0.5
    gin.parse_config("Curiosity.weight = 0.25")
    assert SCMEPlus(STATE, ACTION).weight == 0.25


def test_the_losses_on_paper():
    """Four arrivals, whose first feature is 0, 0, 1, 1 and so stands at ±1 deviation."""
    observation = np.zeros((4, 2, 5), np.float32)
    observation[2:, 1, 0] = 1
    batch = random_transitions(4)._replace(observation=tf.constant(observation))
    model = SCMEPlus(STATE, ACTION, latent_size=2, bottleneck=0.1)
    model.build()
    model.observe(batch)
    set_output(model.state_encoder.dense.layers[-1], [3, 0, *np.log(np.expm1([1, 2]))])
    set_output(model.state_decoder.layers[-1], [1, 2, 0, 0, 0])
    losses = model.losses(batch)
    np.testing.assert_allclose(losses["prediction"], [4, 4, 2, 2], rtol=1e-3)  # (2² or 0 + 2²) / 2
    divergence = 3**2 / 2 + (2**2 - 1) / 2 - np.log(2)  # Of N(3, 1²) and N(0, 2²) from N(0, 1).
    np.testing.assert_allclose(losses["bottleneck"], [divergence] * 4, rtol=1e-3)
    assert float(model.learn(batch)) == pytest.approx(3 + 0.1 * 5**0.5 * divergence, rel=1e-3)
