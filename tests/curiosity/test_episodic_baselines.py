"""NovelD, RIDE and NGU against their papers' equations."""

import collections

import numpy as np
import pytest
import tensorflow as tf
from fakes import ACTION, STATE, random_transitions, trained_by
from hypothesis import given, settings
from hypothesis import strategies as st

from scme_tf import NGU, RIDE, NovelD, Transitions, UsageError
from scme_tf.common.compilation import compiled
from scme_tf.curiosity.counts import EpisodicCounts, fingerprints
from scme_tf.curiosity.ngu import DISTANCE_DECAY
from scme_tf.nn.features import Features

LINE = tf.TensorSpec([1])


def walk(model, positions):
    """The transitions of one episode along a line, with the model's own novelty."""
    observation = tf.constant(positions, tf.float32)[None, :, None]
    steps = len(positions) - 1
    is_first = tf.range(steps + 1)[None] == 0
    novelty, _ = model.novelty(observation, is_first, model.initial_memory(1))
    action, valid = tf.zeros([1, steps], tf.int64), tf.ones([1, steps], bool)
    return Transitions(observation, action, valid, novelty[:, 1:])


def in_two_calls(novelty, memory, observation, is_first, cut):
    found = []
    for part in (slice(0, cut), slice(cut, None)):
        values, memory = novelty(tf.constant(observation[:, part]), is_first[:, part], memory)
        found.append(values)
    return np.concatenate(found, 1)


def test_noveld_pays_the_rise_in_novelty_on_a_first_visit_only():
    model = NovelD(LINE, ACTION)
    model.error = lambda position: tf.square(position[:, 0])  # The novelty of s is s.
    bonus = model.raw_bonus(walk(model, [2, 4, 1, 4, 3, 2]))
    np.testing.assert_allclose(bonus, [4 - 2 / 2, 0, 0, 3 - 4 / 2, 0])


@pytest.mark.parametrize("method", [NovelD, NGU])
def test_a_batch_is_paid_by_the_model_that_has_not_learnt_from_it(method):
    model = method(LINE, ACTION, weight=1.0, learning_rate=0.1)
    model.learn(walk(model, [0, 1, 2, 3]))
    batch = walk(model, [0, 1, 4, 2, 7, 3, 9])
    before = model.raw_bonus(batch).numpy()
    _, paid = model.learn_and_pay(batch, tf.zeros([1, 6]))
    np.testing.assert_allclose(paid[0], (before - before.mean()) / before.std(), atol=1e-3)
    assert not np.allclose(model.raw_bonus(batch), before, rtol=0.01)


def test_ride_pays_the_change_of_features_over_the_root_of_the_visits():
    model = RIDE(LINE, ACTION)
    model.embed = lambda position: position * [3.0, 4.0]  # A unit step is 5 long.
    bonus = model.raw_bonus(walk(model, [0, 2, 0, 0, 1, 0]))
    np.testing.assert_allclose(bonus, [10, 10 / 2**0.5, 0, 5, 5 / 2], rtol=1e-6)


def test_both_losses_train_rides_encoder():
    model, parts = RIDE(STATE, ACTION), ["encoder", "inverse", "forward"]
    assert trained_by(model, "inverse", random_transitions(), parts) == {"encoder", "inverse"}
    assert trained_by(model, "forward", random_transitions(), parts) == {"encoder", "forward"}


@settings(derandomize=True, max_examples=15, deadline=None)
@given(seed=st.integers(0, 1000), cut=st.integers(1, 19))
def test_counts_equal_a_table_for_each_episode_however_the_steps_are_split(seed, cut):
    generator = np.random.default_rng(seed)
    states = generator.choice(np.float32([0.0, -0.0, 1.0, 1 + 2e-7]), (3, 20, 2))
    is_first, expected = generator.random((3, 20)) < 0.1, np.zeros((3, 20))
    for row, time in np.ndindex(3, 20):
        if time == 0 or is_first[row, time]:
            table = collections.Counter()
        table[key := tuple(states[row, time])] += 1
        expected[row, time] = table[key]
    counts = EpisodicCounts(Features(tf.TensorSpec([2])), 20, 0.0)
    found = in_two_calls(counts, counts.initial_memory(3), states, tf.constant(is_first), cut)
    np.testing.assert_array_equal(found, expected)


def test_counts_use_a_grid_if_asked_and_never_see_the_goal():
    model = NovelD({"at": LINE, "desired_goal": LINE}, ACTION, cell_size=0.5)
    at = tf.constant([[[0.1], [0.4], [0.6], [-0.1]]])
    observation = {"at": at, "desired_goal": 10 * at}
    novelty, _ = model.novelty(observation, tf.zeros([1, 4], bool), model.initial_memory(1))
    np.testing.assert_array_equal(novelty[0], [1, 0, 1, 1])


def test_one_pixel_changes_a_fingerprint_and_xla_does_not():
    frames = tf.constant((254 + np.eye(1600, dtype=np.uint8)).reshape(-1, 40, 40))
    keys = fingerprints([frames])
    assert len(np.unique(keys)) == 1600
    np.testing.assert_array_equal(compiled(fingerprints, xla=True)([frames]), keys)


def test_ngu_pays_the_inverse_root_of_the_kernel_count_times_the_clipped_factor():
    model = NGU(LINE, ACTION, feature_size=1, neighbours=1, kernel_epsilon=1, cluster_distance=0.5)
    model.embed = lambda position: position
    model.lifelong.error = lambda _: tf.constant([0.0, 14.0, 90.0])
    model.errors.update(tf.constant([8.0, 12.0]))  # The factors are 1 + (-5, 2, 40), clipped.
    # The nearest d² are 4, 0 and 4, so their means are 4, 2 and 8/3, and the ratios 1, 0 and 3/2.
    kernels = np.array([1 / 1.5, 1, 1 / 2])
    expected = np.array([1, 3, 5]) / (np.sqrt(kernels) + 0.001)
    np.testing.assert_allclose(model.raw_bonus(walk(model, [0, 2, 0, 4])), expected, rtol=1e-3)


def test_ngu_pays_nothing_past_the_greatest_similarity():
    model = NGU(LINE, ACTION, neighbours=70)
    novelty = walk(model, [1] * 66).novelty[0]
    np.testing.assert_allclose(novelty[62:], [1 / (63**0.5 + 0.001), 0, 0], rtol=1e-5)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(seed=st.integers(0, 1000), cut=st.integers(1, 11))
def test_ngu_equals_a_search_at_each_step_however_the_steps_are_split(seed, cut):
    generator = np.random.default_rng(seed)
    features = np.float32(generator.integers(3, size=(3, 12, 2)) + 5)
    is_first, expected = generator.random((3, 12)) < 0.2, np.zeros((3, 12))
    for row in range(3):
        episode, total, number = [], 0.0, 0.0
        for time, phi in enumerate(features[row]):
            episode = [] if is_first[row, time] else episode[-5:]
            near = np.sort([np.sum((phi - other) ** 2) for other in episode])[:3]
            total, number = DISTANCE_DECAY * total + sum(near), DISTANCE_DECAY * number + len(near)
            clustered = np.maximum(near * number / (total or 1) - 0.008, 0)
            expected[row, time] = 1 / (np.sqrt(np.sum(1e-3 / (clustered + 1e-3))) + 1e-3)
            episode.append(phi)
    model = NGU(tf.TensorSpec([2]), ACTION, feature_size=2, neighbours=3, memory_steps=5)
    model.embed = lambda state: state
    memory = model.initial_memory(3)
    found = in_two_calls(model.novelty, memory, features, tf.constant(is_first), cut)
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_each_of_ngus_losses_trains_its_own_networks():
    model, parts = NGU(STATE, ACTION), ["encoder", "inverse", "lifelong"]
    assert trained_by(model, "inverse", random_transitions(), parts) == {"encoder", "inverse"}
    assert trained_by(model, "distillation", random_transitions(), parts) == {"lifelong"}


@pytest.mark.parametrize(
    ("method", "options"),
    [
        (NovelD, {"alpha": 2}),
        (NovelD, {"cell_size": -1}),
        (NGU, {"memory_steps": 9}),
        (NGU, {"most_factor": 0.5}),
    ],
)
def test_a_wrong_argument_is_named(method, options):
    with pytest.raises(UsageError, match=next(iter(options))):
        method(STATE, ACTION, **options)
