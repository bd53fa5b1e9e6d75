import concurrent.futures
from random import getrandbits

import numpy as np
import pytest
import scipy.stats
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from scme_tf.common.compilation import DirectFunction, compiled
from scme_tf.common.randomness import RandomStream, seeded, split_mix
from scme_tf.common.tensors import mean_over_valid
from scme_tf.nn.moments import RunningMoments
from scme_tf.nn.optimisation import Adam, keras_adam


def test_split_mix_gives_the_published_sequence_for_seed_zero():
    outputs = split_mix(tf.constant([1, 2, 3], tf.uint64)).numpy().tolist()
    assert outputs == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_draws_follow_their_distributions():
    random = RandomStream()
    assert scipy.stats.kstest(random.uniform([20_000]), "uniform").pvalue > 0.001
    assert scipy.stats.kstest(random.normal([20_000]), "norm").pvalue > 0.001
    counts = np.bincount(random.integers([20_000], 7))
    assert len(counts) == 7 and scipy.stats.chisquare(counts).pvalue > 0.001


def test_a_stream_repeats_after_reseeding_and_is_the_same_under_xla():
    random = RandomStream()
    random.reseed(5)
    first, second = random.uniform([4]), random.uniform([4])
    random.reseed(5)
    draw = compiled(lambda: random.uniform([4]), xla=True)
    np.testing.assert_array_equal([draw(), draw()], [first, second])
    assert not set(first.numpy()) & set(second.numpy())


def test_seeded_streams_ignore_other_users_of_pythons_generator():
    with seeded(1):
        undisturbed = RandomStream()
    with seeded(1):
        getrandbits(8)
        disturbed = RandomStream()
    np.testing.assert_array_equal(disturbed.uniform([3]), undisturbed.uniform([3]))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.lists(st.tuples(st.integers(-50, 50), st.booleans()), min_size=1), min_size=1))
def test_running_moments_equal_those_of_all_valid_samples(batches):
    moments = RunningMoments()
    for batch in batches:
        values, valid = zip(*batch, strict=True)
        moments.update(tf.constant(values, tf.float32), tf.constant(valid))
    seen = [value for batch in batches for value, valid in batch if valid]
    expected = (np.mean(seen), np.var(seen)) if seen else (0, 1)
    assert (moments.mean.numpy(), moments.variance.numpy()) == pytest.approx(
        expected, rel=1e-4, abs=1e-3
    )


def test_running_moments_forget_beyond_their_horizon():
    moments = RunningMoments(horizon=2)
    moments.update(tf.fill([100], 8.0))
    moments.update(tf.zeros([2]))
    assert moments.mean.numpy() == 4  # The hundred weigh as much as two.


def test_mean_over_valid_skips_invalid_values_and_survives_having_none():
    values = tf.constant([3.0, np.nan, 5.0])
    assert mean_over_valid(values, tf.constant([True, False, True])) == 4
    assert mean_over_valid(values, tf.constant([False] * 3)) == 0


def test_weight_decay_shrinks_a_variable_besides_adams_step():
    """Adam's first step has the size of the learning rate, whatever the gradient."""
    variable = tf.Variable([10.0, 10.0])
    optimizer = keras_adam(lambda: 0.1, [variable], weight_decay=0.5)
    optimizer.apply_gradients([(tf.constant([0.0, 3.0]), variable)])
    np.testing.assert_allclose(variable.numpy(), [9.5, 9.4], rtol=1e-5)


def test_packed_adam_moves_variables_as_keras_adam_does():
    shapes = [(3, 2), (), (200, 200), (5,)]  # The third is large; the last has no gradient.
    ours, theirs = (
        [tf.Variable(tf.random.stateless_normal(s, [0, 1])) for s in shapes] for _ in range(2)
    )
    packed, plain = (
        Adam(ours, 0.1, max_norm=1.0),
        tf.keras.optimizers.legacy.Adam(0.1, global_clipnorm=1.0),
    )

    def loss(variables):
        return sum(tf.reduce_sum(tf.cos(variable)) for variable in variables[:3])

    for _ in range(3):
        with tf.GradientTape() as tape:
            value = loss(ours)
        packed.minimise(tape, value)
        plain.minimize(lambda: loss(theirs), theirs[:3])
    for mine, reference in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, reference, atol=1e-5)


def test_a_direct_function_is_traced_once_and_keeps_nests():
    total, traces = tf.Variable(0.0), []

    def add(inputs):
        traces.append(1)
        return {"total": total.assign_add(tf.reduce_sum(inputs["x"])), "nothing": ()}

    function = DirectFunction(add)
    results = [function({"x": np.ones(3, np.float32)}) for _ in range(2)]
    assert results == [{"total": 3, "nothing": ()}, {"total": 6, "nothing": ()}]
    assert len(traces) == 1


def test_steps_taken_by_several_threads_at_once_each_count_once():
    """With no memory of earlier gradients, each step of Adam is the learning rate."""
    variable = tf.Variable(tf.zeros(10_000))
    adam = Adam([variable], 1.0, beta_1=0.0, beta_2=0.0, epsilon=1e-12)

    def step():
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(variable)
        adam.minimise(tape, loss)

    step()
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: step(), range(199)))
    np.testing.assert_array_equal(variable, np.full(10_000, -200.0))


def test_adam_respects_a_variables_constraint():
    variable = tf.Variable([0.5, 2.0], constraint=tf.nn.relu)
    adam = Adam([variable], 1.0)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(variable)
    adam.minimise(tape, loss)
    np.testing.assert_allclose(variable, [0, 1], atol=1e-4)
