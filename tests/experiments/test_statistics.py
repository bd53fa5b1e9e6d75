import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from scme_tf.experiments.report import statistics
from scme_tf.experiments.report.statistics import Estimate

quickly = settings(max_examples=40, derandomize=True, deadline=None, database=None)
seeds = st.lists(st.integers(-5, 5), min_size=1, max_size=6).map(lambda x: np.array(x, float))


def arrays(*lists):
    return [np.array(values, float) for values in lists]


def test_interval_of_seeds_is_students():
    estimate = statistics.mean_of_seeds([1, 2, 3], 0.95)
    assert estimate.value == 2
    assert estimate.interval == pytest.approx((-0.484, 4.484), abs=1e-3)  # 4.303 / sqrt(3)


def test_one_seed_has_no_interval():
    assert statistics.mean_of_seeds([7], 0.95) == Estimate(7, None, 1)
    across = statistics.stratified_bootstrap(statistics.mean, [[1, 3], [4]], 0.95, 100)
    assert across == Estimate(3, None, 1)


def test_tasks_weigh_the_same_whatever_their_seeds():
    tasks = arrays([0, 2, 4, 6], [10])
    assert statistics.mean(*tasks) == 6.5
    # The middle half is the 4 and the 6, an eighth each, and a quarter of the 10.
    assert statistics.interquartile_mean(*tasks) == pytest.approx(7.5)


@quickly
@given(st.lists(st.lists(st.integers(-99, 99), min_size=4, max_size=4), min_size=1, max_size=5))
def test_interquartile_mean_of_an_even_study_is_the_trimmed_mean(tasks):
    expected = stats.trim_mean(np.ravel(tasks), 0.25)
    assert statistics.interquartile_mean(*arrays(*tasks)) == pytest.approx(expected, abs=1e-9)


def test_probability_of_improvement_counts_ties_half_and_averages_tasks():
    tasks = arrays([1, 3], [1, 2], [100], [0, 1, 2])  # (0.5 + 0 + 1 + 1) / 4, then 1.
    assert statistics.probability_of_improvement(*tasks) == (0.625 + 1) / 2


@quickly
@given(seeds, seeds)
def test_probability_of_improvement_is_mann_whitneys_share(ours, theirs):
    wins = stats.mannwhitneyu(ours, theirs).statistic
    share = statistics.probability_of_improvement(ours, theirs)
    assert share == pytest.approx(wins / len(ours) / len(theirs))


def test_bootstrap_redraws_seeds_and_never_tasks():
    estimate = statistics.stratified_bootstrap(statistics.mean, [[0, 0], [8, 8, 8]], 0.95, 500)
    assert estimate == Estimate(4, (4, 4), 2)


def test_bootstrap_follows_the_binomial_distribution():
    # Four coins: 0 or 4 heads have a chance of 1/16 each, more than 2.5% and less than 10%.
    coins = [[0, 1], [0, 1]]
    assert statistics.stratified_bootstrap(statistics.mean, coins, 0.95, 4000).interval == (0, 1)
    narrow = statistics.stratified_bootstrap(statistics.mean, coins, 0.8, 4000)
    assert narrow.interval == (0.25, 0.75)


def test_bootstrap_repeats():
    tasks = np.random.default_rng(1).normal(size=(3, 5))
    arguments = statistics.interquartile_mean, tasks, 0.95, 200
    assert statistics.stratified_bootstrap(*arguments) == statistics.stratified_bootstrap(
        *arguments
    )


@pytest.mark.parametrize(
    ("rivals", "wins"),
    [
        ([Estimate(2, (1, 3.9), 3)], True),
        ([Estimate(2, (1, 4), 3)], False),
        ([Estimate(2, (1, 4 - 1e-14), 3)], False),
        ([Estimate(3, (2.5, 3.5), 3), Estimate(0, (-9, 9), 3)], False),
        ([Estimate(0, None, 1)], False),
        ([Estimate(99, None, 1)], False),
        ([], False),
    ],
)
def test_a_winner_clears_every_other_interval(rivals, wins):
    leader = Estimate(5, (4, 6), 3)
    assert statistics.winner([*rivals, leader]) is (leader if wins else None)


def test_curves_meet_on_a_grid_and_a_short_one_keeps_its_last_value():
    grid, values = statistics.on_common_grid([([12, 22], [1, 6]), ([10, 20, 30], [0, 10, 20])])
    assert grid.tolist() == [12, 20, 30]
    assert values.tolist() == [[1, 5, 6], [2, 10, 20]]
