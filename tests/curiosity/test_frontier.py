import numpy as np
import pytest
import tensorflow as tf
from fakes import ACTION, MID, STATE, random_transitions, rollout, set_output
from tf_agents.agents.random.random_agent import RandomAgent
from tf_agents.agents.tf_agent import LossInfo
from tf_agents.specs import BoundedTensorSpec
from tf_agents.trajectories import time_step_spec

from scme_tf import RND, CuriousAgent, Frontier, Mixture, Transitions, UsageError
from scme_tf.common.compilation import compiled
from scme_tf.common.randomness import RandomStream
from scme_tf.curiosity.frontier.bank import Bank
from scme_tf.curiosity.frontier.gate import Gate
from scme_tf.curiosity.frontier.schedule import Schedule

LINE = BoundedTensorSpec([1], tf.float32, 0, 1)


def moves(starts, ends, valid=None):
    """One transition for each pair of places on a line."""
    count = len(starts)
    return Transitions(
        tf.constant(np.stack([starts, ends], 1)[..., None], tf.float32),
        tf.zeros([count, 1], tf.int64),
        tf.constant(np.ones(count, bool) if valid is None else valid)[:, None],
        tf.ones([count, 1]),
    )


def on_a_line(**options):
    """A model whose z is 100 times the place, and which predicts that z stays."""
    model = Frontier(LINE, ACTION, latent_size=1, hidden=(), learning_rate=0, **options)
    model.build()
    model.encoder.dense.layers[0].kernel.assign([[100.0]])
    set_output(model.predictor.layers[0], [0.0])
    return model


def test_the_loss_is_the_cross_entropy_of_the_true_next_state_among_the_valid_ones():
    """From z = 0, the arrivals 1 and 2 have logits -1/2 and -2. The third pair is no transition."""
    batch = moves([0, 0, 0], [0.01, 0.02, 0], valid=[True, True, False])
    loss = on_a_line().losses(batch)["contrast"][:2]
    np.testing.assert_allclose(loss, np.log1p(np.exp([-1.5, 1.5])), rtol=1e-4)


def test_the_density_is_the_mean_of_a_heavy_tailed_kernel():
    bank = Bank(LINE, slots=2, latent_size=1, horizon=10)
    bank.latents.assign([[0.0], [2.0]])
    density = bank.density(tf.constant([[0.0], [1.0]]), width=1.0)
    np.testing.assert_allclose(density, [(1 + 1 / 25) / 2, 1 / 4], rtol=1e-5)


def test_the_spacing_is_the_squared_mean_distance_to_the_nearest_other_slot():
    bank = Bank(LINE, slots=3, latent_size=1, horizon=10)
    bank.latents.assign([[0.0], [1.0], [5.0]])
    assert bank.spacing().numpy() == pytest.approx(((1 + 1 + 4) / 3) ** 2, rel=1e-5)


@pytest.mark.parametrize(("horizon", "share"), [(1000, 1 / 4), (200, 1 / 2)])
def test_the_bank_samples_its_horizon_evenly_and_takes_only_valid_arrivals(horizon, share):
    bank, random = Bank(LINE, 4000, 1, horizon), RandomStream()
    random.reseed(0)
    for place in (0, 0, 0, 1):
        arrivals = np.repeat([place, 0.5], 100)
        bank.refresh(moves(arrivals, arrivals, arrivals != 0.5), lambda seen: seen, random)
    assert set(np.unique(bank.latents)) == {0, 1}
    assert np.mean(bank.latents) == pytest.approx(share, abs=0.03)


def test_the_bonus_falls_with_the_density_and_the_visits_and_rises_with_the_rarity():
    """Every step is 1 long and ends at z = 1, so p = (1 + d² / 0.1)⁻².

    The place never varied, so its variance is the floor of 1e-4, and 0.02 has a rarity of 1.
    """
    model = on_a_line(gated=False)
    model.learn(moves([0.0] * 8, [0.01] * 8))
    batch = moves([0, 0, 0], [0.01, 0.01, 0.02])._replace(novelty=tf.constant([[1], [0.5], [1]]))
    expected = np.array([1, 0.5, 1.01]) / (np.array([1, 1, 1 / 121]) + 1e-4) ** 0.75
    np.testing.assert_allclose(model.raw_bonus(batch), expected, rtol=1e-3)


@pytest.mark.parametrize(("options", "count"), [({}, 0.5488), ({"visit_width": 0.9}, 0.9048)])
def test_visits_are_counted_in_units_of_a_step(options, count):
    """A step is 10 long, so a state 3 away counts exp(-0.09 / 0.15), or exp(-0.09 / 0.9)."""
    model = on_a_line(gated=False, **options)
    model.learn(moves([0.0] * 8, [0.1] * 8))
    places, is_first = tf.constant([[[0.0], [0.03], [0.5], [0.5]]]), tf.constant([[1, 0, 0, 0]]) > 0
    novelty, _ = model.novelty(places, is_first, model.initial_memory(1))
    np.testing.assert_allclose(novelty[0], [1, 1 / (1 + count), 1, 0.5], rtol=1e-3)


def test_only_a_termination_without_reward_is_charged_the_mean_bonus_to_come():
    """Raw bonuses of 1 and 3 have μ / σ = 2, so the charge is 0.1 * 2 / (1 - 0.9)."""
    model = Frontier(STATE, ACTION, weight=0.1, discount=0.9)
    model.raw_bonus = lambda batch: tf.constant([1.0, 3.0, 1.0, 3.0])[: len(batch.valid)]
    step_types, discounts = tf.constant([[1], [2], [2], [2]]), tf.constant([[1.0], [1], [0], [0]])
    batch = random_transitions(4).with_endings(step_types, discounts)
    bonus = model.bonus(batch, tf.constant([[0.0], [0], [1], [0]]))
    np.testing.assert_allclose(bonus[:, 0], [-0.1, 0.1, -0.1, 0.1 - 2], rtol=1e-3)


@pytest.mark.parametrize(
    ("rewards", "weight"),
    [
        ([0, 0, 0, 0], 0.01),
        ([0, 1, 0, 0], 0.01 / 3),  # One episode of two.
        ([0, 1, 0, 1], 0.002),
        ([1, 1, 1, 1], 0.002),
        ([-0.04] * 4, 0.02),
        ([-1, -1, -1, -1], 0.03),
        ([-1, 20, -1, 20], 0.006),
    ],
)
def test_the_weight_rises_with_costs_and_fades_with_rewards(rewards, weight):
    schedule = Schedule(least=0.01, most=0.03, fade=4)
    batch = random_transitions(1, 4).with_endings(tf.constant([[1, 2, 1, 2]]), tf.ones([1, 4]))
    schedule.update(batch, tf.constant([rewards], tf.float32))
    assert schedule().numpy() == pytest.approx(weight, rel=1e-4)


GOALS = dict.fromkeys(("achieved_goal", "desired_goal"), LINE) | {"observation": STATE}


@pytest.mark.parametrize(
    ("spec", "hindsight", "width"),
    [(GOALS, True, 1), (GOALS, False, 6), ({"observation": STATE, "other": LINE}, True, 6)],
)
def test_with_hindsight_only_the_achieved_goal_is_seen(spec, hindsight, width):
    assert Frontier(spec, ACTION, hindsight=hindsight).observations.width == width


@pytest.mark.parametrize(
    ("rewards", "weight"),
    [([0, 1, 0, 1], 0.25), ([-1, 0, -1, 0], 0.25), ([0, 0, 0, 0], 0.01), ([0, 0.2, 0, 0.2], 0.05)],
)
def test_with_hindsight_the_weight_follows_the_rewards_and_no_goal_is_charged(rewards, weight):
    model = Frontier(GOALS, ACTION, hindsight=True, least_weight=0.01)
    model.raw_bonus = lambda batch: tf.constant([1.0, 3.0, 1.0, 3.0])[: len(batch.valid)]
    step_types, discounts = tf.constant([[1], [2], [1], [2]]), tf.constant([[1.0], [0], [1], [0]])
    batch = random_transitions(4).with_endings(step_types, discounts)
    bonus = model.bonus(batch, tf.constant(rewards, tf.float32)[:, None])
    np.testing.assert_allclose(bonus[:, 0], weight * np.array([-1, 1, -1, 1]), rtol=1e-3)


def test_small_batches_are_paid_each_time_and_learnt_from_now_and_then():
    model = Frontier(STATE, ACTION, learn_every=30)
    results = [model.learn_and_pay(random_transitions(10), tf.zeros([10, 1])) for _ in range(7)]
    assert [bool(loss) for loss, _ in results] == [True, False, False, True, False, False, True]
    assert all(np.any(bonus) for _, bonus in results)


@pytest.mark.parametrize("is_mixed", [False, True])
def test_it_learns_as_seldom_when_the_environment_pays(is_mixed):
    model = Frontier(LINE, ACTION, learn_every=4, bank_size=8)
    inner = RandomAgent(time_step_spec(LINE), ACTION)
    inner.train = lambda *_: LossInfo(0.0, ())
    method = Mixture(LINE, ACTION, [model, RND]) if is_mixed else model
    agent, updates = CuriousAgent(inner, method, pay_bonus=False, xla=False), []
    for _ in range(4):
        before = model.predictor.layers[0].kernel.numpy()
        agent.train(rollout([MID] * 3, [0] * 3, [1] * 3))
        updates.append(np.any(model.predictor.layers[0].kernel != before))
    assert updates == [True, False, True, False]


def gate_after(change, features):
    """Trains on random states and pushes, which `change` turns into the features' changes."""
    tf.keras.utils.set_random_seed(0)
    gate, generator = Gate(features, 1), np.random.default_rng(0)
    update = compiled(gate.update)
    for _ in range(120):
        state, push = generator.normal(size=(256, features)), generator.normal(size=256)
        arrival = state + 0.1 * np.stack(change(state.T, push, generator), 1)
        update(*map(np.float32, (state, push[:, None], arrival)))
    return gate.values.numpy().tolist()


def test_the_gate_is_open_for_what_the_action_affects_at_once_or_later_and_for_rare_changes():
    def change(state, push, generator):
        turn_rate, heading, _, sine, cosine, *_ = state
        driven = [push, turn_rate, heading]
        walk, clock = generator.normal(size=256), np.ones(256)
        return [*driven, cosine, -sine, walk, clock, generator.random(256) < 0.01]

    assert gate_after(change, 8) == [1, 1, 1, 0, 0, 0, 0, 1]


def test_the_gate_stays_open_if_it_finds_no_effect_at_all():
    assert gate_after(lambda state, *_: [state[1], -state[0]], 2) == [1, 1]


def test_a_closed_feature_does_not_reach_the_latent():
    model = Frontier(STATE, ACTION)
    model.gate.values.assign([1, 1, 1, 1, 0])
    latents = model.embed(tf.constant([[0.0] * 5, [0, 0, 0, 0, 1], [1, 0, 0, 0, 0]])).numpy()
    assert (latents[0] == latents[1]).all() and (latents[0] != latents[2]).any()


@pytest.mark.parametrize(
    "options", [{"bank_size": 1}, {"fade": -1}, {"discount": 1}, {"gated": "no"}]
)
def test_a_wrong_argument_is_named(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Frontier(STATE, ACTION, **options)
