import math

import numpy as np
import pytest
import tensorflow as tf
from tf_agents.specs import BoundedTensorSpec as Spec

from scme_tf.curiosity.networks import Decoder
from scme_tf.nn.features import Features, StandardisedFeatures
from scme_tf.nn.networks import Encoder

NORMAL_AT_ONE = -0.5 - 0.5 * math.log(2 * math.pi)


@pytest.mark.parametrize(
    ("spec", "value", "encoded", "log_prob"),
    [
        (Spec([2], tf.float32, 0, 1), [0.25, 1], [0.25, 1], 2 * math.log(1 / 2)),
        (Spec([2], tf.int8, 0, 1), [0, 1], [0, 1], 2 * math.log(1 / 2)),
        (Spec([], tf.int64, 5, 7), 6, [0, 1, 0], math.log(1 / 3)),
        (Spec([2], tf.int32, 0, [2, 1]), [2, 0], [1, 0, 0, 0, 1], math.log(1 / 6)),
        (tf.TensorSpec([1]), [1.0], [1], NORMAL_AT_ONE),
    ],
)
def test_encoding_and_likelihood_follow_the_spec(spec, value, encoded, log_prob):
    features, batch = Features(spec), tf.constant([value], spec.dtype)
    np.testing.assert_array_equal(features(batch), [[encoded]])
    assert features.log_prob([tf.zeros([1, len(encoded)])], batch).numpy()[0] == pytest.approx(
        log_prob
    )


def test_numbers_are_standardised():
    features, values = Features(tf.TensorSpec([1])), tf.constant([[1000.0], [3000.0]])
    features.observe(values)
    np.testing.assert_allclose(features.vector(values), [[-1], [1]], rtol=1e-4)


@pytest.mark.parametrize(
    ("spec", "shape"),
    [
        (Spec([84, 84, 3], tf.uint8, 0, 254), (84, 84, 3)),
        (Spec([84, 84, 3], tf.int32, 0, 255), (84, 84, 3)),
        (Spec([9, 9], tf.uint8, 0, 3), (9 * 9 * 4,)),
        (Spec([900], tf.int32, 0, 999), (900,)),
    ],
)
def test_integers_are_one_hot_only_where_they_can_be_codes(spec, shape):
    assert Features(spec).shapes == [shape]


def test_the_mask_is_no_part_of_the_state():
    assert Features(
        {"state": Spec([5], tf.float32, 0, 1), "mask": Spec([3], tf.int8, 0, 1)}
    ).shapes == [(5,)]


@pytest.mark.parametrize(
    ("shape", "part"),
    [
        ((4, 84, 84), (84, 84, 4)),
        ((42, 42, 3), (42, 42, 3)),
        ((21, 10), (21, 10, 1)),
        ((2, 9, 9, 3), (9, 9, 6)),
    ],
)
def test_images_of_any_layout_pass_through_convolutions_and_back(shape, part):
    features = Features(
        {"screen": Spec(shape, tf.uint8, 0, 255), "lives": Spec([], tf.int64, 0, 2)}
    )
    parts = features(
        {"screen": tf.fill([2, *shape], np.uint8(51)), "lives": tf.zeros([2], tf.int64)}
    )
    assert features.shapes == [part, (3,)]
    np.testing.assert_allclose(parts[0], 0.2, rtol=1e-6)
    encoder = Encoder(features.shapes, [8])
    decoded = Decoder(features.shapes, [8])(encoder(parts))
    assert [x.shape for x in decoded] == [x.shape for x in parts]
    assert isinstance(encoder.convolutions[0].layers[0], tf.keras.layers.Conv2D)


def test_standardised_features_magnify_a_rare_bit_and_drop_a_constant_one():
    """A bit that is on in one row of ten has the variance 0.09, and 0.01 is added."""
    features = StandardisedFeatures(Spec([2], tf.float32, 0, 1))
    bits = tf.constant([[1.0, 1.0]] + 9 * [[0.0, 1.0]])
    features.observe(bits)
    expected = np.array([[0.9, 0], [-0.1, 0]]) / 0.1**0.5
    np.testing.assert_allclose(features(bits)[0][:2], expected, atol=1e-5)
