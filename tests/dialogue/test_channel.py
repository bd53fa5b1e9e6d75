from collections import Counter
from functools import cache
from itertools import combinations
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scme_tf.dialogue import Act
from scme_tf.dialogue.acts import USER_ACT_TYPES, are_same, scored
from scme_tf.dialogue.channel.channel import ErrorChannel
from scme_tf.dialogue.domain.neighbours import Vocabulary, neighbour_table
from scme_tf.dialogue.settings import HEAVY_NOISE, MILD_NOISE


@cache
def edit_distance(a, b):
    if not a or not b:
        return len(a + b)
    replace = edit_distance(a[1:], b[1:]) + (a[0] != b[0])
    return min(replace, edit_distance(a[1:], b) + 1, edit_distance(a, b[1:]) + 1)


def transmit(domain, text, noise=HEAVY_NOISE, times=3000):
    channel, act, rng = ErrorChannel(domain, noise, seed=0), Act.parse(text), Random(0)
    return act, [scored(channel.transmit(act, rng)) for _ in range(times)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("abé ", min_size=1, max_size=8), min_size=1, max_size=6))
def test_distances_are_levenshtein(words):
    distances = Vocabulary("", words).distances(words[0])
    assert distances.tolist() == [edit_distance(words[0], word) for word in words]


def test_neighbour_probabilities():
    words, cuts = neighbour_table(Vocabulary("", ["a", "bcd", "b"]), seed=0)["a"]
    assert words == ["b", "bcd"]  # At distances 1 and 3.
    assert cuts == pytest.approx([(0.75 + 0.15) / 1.3])


def test_the_seed_breaks_ties_evenly():
    vocabulary = Vocabulary("", USER_ACT_TYPES)
    seen = Counter(w for seed in range(600) for w in neighbour_table(vocabulary, seed)["inform"][0])
    assert [seen.pop(word) for word in ("affirm", "confirm", "null", "reqmore")] == [600] * 4
    assert list(seen.values()) == pytest.approx([200] * 6, abs=45)  # Two places for six words.


@pytest.mark.parametrize("noise, listed", [(MILD_NOISE, 0.432), (HEAVY_NOISE, 0.541)])
def test_how_often_the_true_act_survives(pubs, noise, listed):
    act, lists = transmit(pubs, "inform(area=north)", noise, times=20_000)
    errors = [dict(heard) for heard in lists if heard[0][0] != act]
    assert len(errors) / len(lists) == pytest.approx(noise.error_rate, abs=0.01)
    assert np.mean([act in heard for heard in errors]) == pytest.approx(listed, abs=0.025)


@pytest.mark.parametrize(
    "text",
    ["bye()", "ack()", "inform(=dontcare)", "request(phone, area)", "deny(price=low, price=high)"],
)
def test_lists_are_distinct_normalised_and_never_invent_a_bye(pubs, text):
    act, lists = transmit(pubs, text, times=1000)
    for heard in lists:
        acts, scores = zip(*heard, strict=True)
        assert sum(scores) == pytest.approx(1) and min(scores) > 0
        assert Act("null") in acts
        assert not any(are_same(*pair) for pair in combinations(acts, 2))
        assert act.type == "bye" or Act("bye") not in acts


def test_which_slots_can_be_confused(pubs):
    def first_slots(text):
        act, lists = transmit(pubs, text)
        return {a.items[0][0] for heard in lists for a, _ in heard if a.type == act.type}

    assert first_slots("inform(area=north)") == {"area", "food", "price", "phone"}
    assert first_slots("inform(type=pub, area=north)") == {"type"}
