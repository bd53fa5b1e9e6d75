"""What holds for every method."""

import numpy as np
import pytest
import tensorflow as tf
from fakes import ACTION, STATE, Position, random_transitions

import scme_tf
from scme_tf import (
    E3B,
    ICM,
    NGU,
    RE3,
    RIDE,
    RND,
    SCME,
    SCMEMI,
    VIME,
    Disagreement,
    NovelD,
    SCMEPlus,
    UsageError,
)
from scme_tf.common.compilation import compiled
from scme_tf.curiosity.scaling import BonusScaler

METHODS = [
    scme_tf.Frontier,
    SCME,
    SCMEMI,
    ICM,
    VIME,
    RND,
    E3B,
    SCMEPlus,
    NovelD,
    NGU,
    RIDE,
    RE3,
    Disagreement,
]


def pay(model, batch):
    return model.bonus(batch, tf.ones(batch.valid.shape)).numpy()


def arriving_at(values):
    """One transition for each environment, whose raw bonus under `Position` is its value."""
    observation = np.zeros((len(values), 2, 5), np.float32)
    observation[:, 1, 0] = values
    return random_transitions(len(values))._replace(observation=tf.constant(observation))


@pytest.mark.parametrize("method", METHODS)
def test_a_pair_that_spans_two_episodes_gives_no_bonus_and_no_gradient(method):
    valid = np.arange(12)[:, None] != 1

    def after_learning(seed):
        tf.keras.utils.set_random_seed(0)
        model = method(tf.TensorSpec([5]), ACTION)
        batch, other = (
            random_transitions(12, valid=valid),
            random_transitions(12, seed=seed, valid=valid),
        )
        batch = tf.nest.map_structure(
            lambda a, b: tf.concat([a[:1], b[1:2], a[2:]], 0), batch, other
        )
        for _ in range(3):
            model.learn(batch)
        return pay(model, batch), [variable.numpy() for variable in model.variables]

    (bonus, weights), (same_bonus, same_weights) = after_learning(1), after_learning(2)
    assert bonus[1] == 0 and np.all(bonus[valid])
    np.testing.assert_equal([bonus, weights], [same_bonus, same_weights])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("batch", "time"), [(1, 1), (3, 1), (3, 3), (1, 3)])
def test_the_bonus_has_one_value_per_transition(method, batch, time):
    """Sizes of 1, or of the 3 actions, let a wrong axis broadcast unnoticed."""
    model = method(STATE, tf.TensorSpec([3]))
    transitions = random_transitions(batch, time)._replace(
        action=tf.random.normal([batch, time, 3])
    )
    assert np.isfinite(model.learn(transitions))
    bonus = pay(model, transitions)
    assert bonus.shape == (batch, time) and np.isfinite(bonus).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_plain_tf_function_gives_what_eager_calls_give(method):
    """It rewrites our code with AutoGraph, whose stand-ins for builtins lag behind Python's."""
    batch = random_transitions(8, 2)

    def results(wrap):
        tf.keras.utils.set_random_seed(0)
        model = method(STATE, ACTION)
        model.build()

        def step():
            arrivals, memory = batch.observation[:, 1:], model.initial_memory(8)
            novelty, _ = model.novelty(arrivals, ~batch.valid, memory)
            return model.learn_and_pay(batch._replace(novelty=novelty), tf.ones([8, 2]))

        return wrap(step)()

    for traced, eager in zip(results(tf.function), results(lambda step: step), strict=True):
        np.testing.assert_allclose(traced, eager, rtol=1e-3, atol=1e-3)


def learn_four_cells(method):
    """Returns a trained model, the moves that it saw, and the same moves with unseen outcomes."""
    generator = np.random.default_rng(0)
    cells = generator.normal(size=(8, 20)).astype(np.float32)
    start, action = generator.integers(4, size=256), generator.integers(3, size=256)

    def moves(end):
        observation = tf.constant(np.stack([cells[start], cells[end]], 1))
        return scme_tf.Transitions(
            observation, tf.constant(action[:, None]), tf.ones([256, 1], bool)
        )

    familiar = moves((start + action) % 4)
    model = method(tf.TensorSpec([20]), ACTION, learning_rate=3e-3)
    model.build()
    learn = compiled(lambda: model.learn(familiar))
    for _ in range(400):
        learn()
    return model, familiar, moves(start + 4)


@pytest.mark.parametrize("method", [ICM, VIME, RND])
def test_an_unseen_outcome_earns_more_than_a_familiar_one(method):
    model, familiar, unseen = learn_four_cells(method)
    assert np.mean(model.raw_bonus(unseen)) > 2 * np.mean(model.raw_bonus(familiar))


def test_scme_learns_to_reconstruct_familiar_states_and_finds_information():
    """Its bonus, a distance between samples, is mostly noise here: see docs/methods.md."""
    model, familiar, unseen = learn_four_cells(SCME)
    known, unknown = model.losses(familiar), model.losses(unseen)
    without_a_code = 20 * (0.5 * np.log(2 * np.pi) + 0.5)  # Unit Gaussians around the mean.
    assert np.mean(known["state_vae"]) < without_a_code - 5 < np.mean(unknown["state_vae"])
    assert np.mean(known["information"]) > 1


def test_the_bonus_is_the_weight_times_the_standard_score():
    bonus = pay(Position(STATE, ACTION, weight=0.5), arriving_at([1, 1, 5, 5]))
    np.testing.assert_allclose(bonus[:, 0], [-0.5, -0.5, 0.5, 0.5], rtol=1e-4)


def test_the_scale_accumulates_over_time_and_not_across_environments():
    model = Position(STATE, ACTION, weight=1.0)
    bonuses = [pay(model, arriving_at([value] * 3))[0, 0] for value in (0, 2, 4)]
    np.testing.assert_allclose(bonuses, [0, 1, 2 / np.sqrt(8 / 3)], rtol=1e-4)


@pytest.mark.parametrize("factor", [1e3, 1e-9])
def test_the_unit_of_the_raw_bonus_does_not_matter(factor):
    plain, scaled = Position(STATE, ACTION), Position(STATE, ACTION, factor=factor)
    for seed in range(3):
        batch = random_transitions(seed=seed)
        np.testing.assert_allclose(pay(scaled, batch), pay(plain, batch), atol=1e-5)


@pytest.mark.parametrize(("batch", "calls"), [(2048, 30), (64, 600), (1, 5000)])
def test_the_bonus_stays_centred_and_of_its_weight_while_the_raw_one_collapses(batch, calls):
    """Heavy-tailed and falling a hundredfold, like RND's. A negative mean pays for giving up."""
    scaler, generator = BonusScaler(weight=1.0), np.random.default_rng(0)
    valid = tf.ones(batch, bool)
    scale = compiled(lambda raw: (scaler.update(raw, valid), scaler(raw, valid))[1])
    sizes = np.geomspace(100, 1, calls)
    paid = [
        scale(tf.constant(size * generator.lognormal(size=batch), tf.float32)) for size in sizes
    ]
    assert abs(np.mean(paid)) < 0.1 and 0.85 < np.std(paid) < 1.1


def test_the_weight_can_change_under_a_compiled_function():
    model, batch = Position(STATE, ACTION, weight=1.0), arriving_at([1, 5])
    pay(model, batch)
    bonus = compiled(lambda: model.bonus(batch))
    assert bonus()[1, 0] > 0.99
    model.weight = 0
    assert bonus()[1, 0] == 0


@pytest.mark.parametrize(
    ("reward", "weight"), [(0.0, 0.005), (-0.1, 0.05), (1.0, 0.3), (50.0, 0.3)]
)
def test_the_default_weight_is_half_the_size_of_the_reward_within_limits(reward, weight):
    model = Position(STATE, ACTION)
    assert model.weight == pytest.approx(0.3)
    bonus = model.bonus(arriving_at([1, 5]), tf.fill([2, 1], reward))
    np.testing.assert_allclose(bonus[:, 0], [-weight, weight], rtol=1e-4)
    assert model.weight == pytest.approx(weight)
    model.weight = 2
    assert model.weight == 2
    model.weight = None
    assert model.weight == pytest.approx(weight)


def test_metrics_compare_the_bonus_with_the_task_reward():
    model = Position(STATE, ACTION, weight=0.5)
    model.bonus(arriving_at([1, 5]), tf.constant([[-1.0], [3.0]]))
    metrics = {name: value.numpy() for name, value in model.metrics().items()}
    assert metrics["bonus/raw_mean"] == 3
    assert metrics["bonus/relative_size"] == pytest.approx(0.5 / 2, rel=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_learning_and_paying_at_once_gives_each_transition_its_own_bonus(method):
    """With a model that stands still, in three pieces of which the last is not full."""

    def paid(at_once):
        tf.keras.utils.set_random_seed(0)
        model, batch = (
            method(STATE, ACTION, learning_rate=0, batch_size=8),
            random_transitions(2, 10),
        )
        model.observe(random_transitions(seed=1))
        model.observe = lambda _: None
        if at_once:
            return model.learn_and_pay(batch, tf.ones([2, 10]))[1]
        model.learn(batch)
        return pay(model, batch)

    np.testing.assert_allclose(paid(True), paid(False), atol=1e-4)


def test_a_long_rollout_is_learnt_in_pieces_that_cover_it_once():
    model, batch = Position(STATE, ACTION, batch_size=8), random_transitions(2, 10)
    model.learn(batch)
    assert model.steps == 3
    pieces = [batch.window(tf.constant(start), 4) for start in (0, 4, 8)]
    seen = np.concatenate([piece.next_observations[piece.is_valid][:, 0] for piece in pieces])
    np.testing.assert_array_equal(np.sort(seen), np.sort(batch.next_observations[:, 0]))


@pytest.mark.parametrize(
    "method", [scme_tf.Frontier, SCME, ICM, RND, E3B, SCMEPlus, NovelD, NGU, RIDE]
)
def test_a_users_own_encoder_is_trained(method):
    encoder = tf.keras.Sequential([tf.keras.layers.Dense(7, input_shape=[5])])
    before = encoder.get_weights()[0]
    method(STATE, ACTION, encoder=encoder).learn(random_transitions())
    assert np.any(encoder.get_weights()[0] != before)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weight": -1}, "weight"),
        ({"latent_size": 0}, "latent_size"),
        ({"hidden": 64}, "widths"),
        ({"encoder": lambda x: x}, "tf.keras"),
        ({"decoder": tf.keras.layers.Dense(4)}, "decoder must return"),
    ],
)
def test_a_wrong_argument_is_named(options, cause):
    with pytest.raises(UsageError, match=cause):
        SCME(STATE, ACTION, **options).build()
