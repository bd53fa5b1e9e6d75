"""Each term against its equation, with the networks' outputs set by hand."""

import math

import numpy as np
import pytest
import tensorflow as tf
from fakes import ACTION, STATE, random_transitions, set_output, trained_by

from scme_tf import SCME, SCMEMI

LOG2 = math.log(2)


def raw_scale(scale):
    return math.log(math.expm1(scale - 1e-4))


@pytest.fixture
def model():
    """q(z) = N(1, 2²), q(u) = N(3, 1), p(ẑ') = N(2, 1), in one dimension; all noise is 0.5."""
    model = SCMEMI(STATE, ACTION, latent_size=1, action_latent_size=1)
    model.build()
    set_output(model.state_encoder.dense.layers[-1], [1, raw_scale(2)])
    set_output(model.action_encoder.dense.layers[-1], [3, raw_scale(1)])
    set_output(model.predictor.layers[-1], [2, raw_scale(1)])
    model.random.normal = lambda shape: tf.fill(shape, 0.5)
    return model


def test_state_term_is_the_negative_elbo_of_the_next_state(model):
    set_output(model.state_decoder.heads[0], [math.log(3)] * 5)  # p = 3/4
    batch = random_transitions(1)._replace(
        observation=tf.constant([[[0.0] * 5, [1, 1, 1, 0, 0.5]]])
    )
    likelihood = 3.5 * math.log(3 / 4) + 1.5 * math.log(1 / 4)
    divergence = 0.5 * (4 + 1 - 1) - LOG2
    assert model.losses(batch)["state_vae"].numpy()[0] == pytest.approx(
        divergence - likelihood, rel=1e-5
    )


def test_action_term_is_the_negative_elbo_of_the_action(model):
    set_output(model.action_decoder.heads[0], np.log([1, 2, 5]))
    batch = random_transitions(1)._replace(action=tf.constant([[1]], tf.int64))
    assert model.losses(batch)["action_vae"].numpy()[0] == pytest.approx(
        4.5 - math.log(2 / 8), rel=1e-5
    )


def test_prediction_term_is_the_divergence_from_prediction_to_posterior(model):
    expected = LOG2 + (1 + 1) / (2 * 4) - 0.5  # The other direction would be 2 - log 2.
    assert model.losses(random_transitions(1))["prediction"].numpy()[0] == pytest.approx(
        expected, rel=1e-5
    )


def test_information_is_the_donsker_varadhan_bound(model):
    model.critic = lambda predicted, action: predicted * action
    predicted, action = tf.constant([[1.0], [2.0]]), tf.constant([[3.0], [4.0]])
    shuffled = math.log(np.exp([1 * 3, 2 * 4, 1 * 4, 2 * 3]).mean())  # Both shuffles of two rows.
    information = model.information(predicted, action, tf.constant([True, True]))
    np.testing.assert_allclose(information, [3 - shuffled, 8 - shuffled], rtol=1e-5)

    alone = model.information(predicted[:1], action[:1], tf.constant([True]))
    np.testing.assert_allclose(alone, [3 - shuffled], rtol=1e-5)


def test_a_perfect_critic_finds_no_more_than_the_log_of_the_batch_size(model):
    model.critic = lambda predicted, action: -1e4 * tf.square(predicted - action)
    codes = tf.range(9.0)[:, None]
    information = model.information(codes, codes, tf.range(9) < 8)
    np.testing.assert_allclose(information[:8], math.log(8), rtol=1e-5)


def test_bonuses_are_the_distance_between_samples_and_that_plus_information(model):
    batch = random_transitions(2)
    model.information = lambda *_: tf.constant([10.0, 20.0])
    distance = ((2 + 1 * 0.5) - (1 + 2 * 0.5)) ** 2
    np.testing.assert_allclose(SCME.raw_bonus(model, batch), [distance] * 2, rtol=1e-5)
    np.testing.assert_allclose(model.raw_bonus(batch), [distance + 10, distance + 20], rtol=1e-5)


def test_the_loss_weighs_its_terms_as_published():
    model = SCME(STATE, ACTION)
    total = model.learn(random_transitions())
    terms = model.metrics()
    expected = terms["loss/state_vae"] + terms["loss/action_vae"] + 0.2 * terms["loss/prediction"]
    assert total.numpy() == pytest.approx((expected - terms["loss/information"]).numpy(), rel=1e-5)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("state_vae", {"state_encoder", "state_decoder"}),
        ("action_vae", {"action_encoder", "action_decoder"}),
        ("prediction", {"state_encoder", "action_encoder", "predictor"}),
        ("information", {"state_encoder", "action_encoder", "predictor", "critic"}),
    ],
)
def test_each_term_trains_its_own_networks(term, expected):
    parts = [
        "state_encoder",
        "state_decoder",
        "action_encoder",
        "action_decoder",
        "predictor",
        "critic",
    ]
    assert trained_by(SCME(STATE, ACTION), term, random_transitions(), parts) == expected


def test_the_prediction_term_reaches_the_encoder_through_both_states():
    model, batch = SCME(STATE, ACTION), random_transitions()
    with tf.GradientTape() as tape:
        tape.watch(batch.observation)
        loss = model.losses(batch)["prediction"]
    assert np.all(np.abs(tape.gradient(loss, batch.observation)).sum((0, 2)) > 0)
