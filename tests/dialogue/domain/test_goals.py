import math
from collections import Counter
from itertools import combinations, product
from random import Random

import numpy as np
import pytest

from scme_tf.dialogue import load_domain
from scme_tf.dialogue.domain import goals
from scme_tf.dialogue.domain.goals import Goal


@pytest.mark.parametrize(
    "name, acceptance, dontcares, two_rows",
    [
        ("CamRestaurants", 0.0254, [0.357, 0.518, 0.125], 0.661),
        ("SFRestaurants", 0.0516, [0.365, 0.493, 0.141], 0.662),
        ("Laptops11", 0.1178, [0.395, 0.473, 0.132], 0.610),
    ],
)
def test_benchmark_goal_distribution(dialogue_data, name, acceptance, dontcares, two_rows):
    domain = load_domain(name, dialogue_data / "pydial-data")
    shapes = domain.goals.shapes
    triples = math.comb(len(domain.ontology.constraint_slots), 3)
    assert sum(shapes.values()) / triples == pytest.approx(acceptance, abs=5e-5)
    shares = np.bincount([3 - len(valued) for _, valued in shapes], list(shapes.values()))
    np.testing.assert_allclose(shares / shares.sum(), dontcares, atol=5e-4)
    rng = Random(0)
    drawn = [domain.goals.sample(rng) for _ in range(10_000)]
    matches = Counter(domain.database.query(g.constraints.items()).bit_count() for g in drawn)
    assert set(matches) == {2, 3}
    assert matches[2] / len(drawn) == pytest.approx(two_rows, abs=0.02)


@pytest.mark.filterwarnings("ignore:.*no user can ask")
@pytest.mark.parametrize("buckets", [5, goals._BUCKETS])  # Five act as a large table would.
def test_goals_are_distributed_as_under_rejection_sampling(write_pubs, monkeypatch, buckets):
    monkeypatch.setattr(goals, "_BUCKETS", buckets)
    slots = ["area", "food", "price", "phone"]
    informable = {
        "name": ["ash"],
        "area": ["north", "south"],
        "food": ["thai", "greek", "crêpes"],
        "price": ["low"],
        "phone": list("123456789"),
    }
    domain = load_domain("Pubs", write_pubs(informable=informable, system_requestable=slots))
    expected = {}
    for triple in combinations(slots, 3):
        choices = [[(slot, v) for v in [*informable[slot], "dontcare"]] for slot in triple]
        for items in product(*choices):
            if domain.database.query(items).bit_count() in (2, 3):
                expected[frozenset(items)] = 1 / math.prod(map(len, choices))
    rng, draws = Random(0), 20_000
    seen = Counter(frozenset(domain.goals.sample(rng).constraints.items()) for _ in range(draws))
    assert seen.keys() == expected.keys()
    for goal, weight in expected.items():
        mean = draws * weight / sum(expected.values())
        assert abs(seen[goal] - mean) < 4 * mean**0.5


def test_drawing_the_name_adds_no_request(pubs):
    rng = Random(0)
    seen = Counter(tuple(pubs.goals.sample(rng).requests) for _ in range(4000))
    assert seen.keys() == {("name",), ("name", "phone")}
    assert seen["name",] / 4000 == pytest.approx(1 / 3 + 1 / 6, abs=0.03)


@pytest.mark.parametrize(
    "constraints, requests, success",
    [
        ({"area": "north", "food": "dontcare"}, {"name": "elm", "phone": "wrong"}, True),
        ({"area": "north"}, {"name": "elm", "phone": None}, False),
        ({"area": "south"}, {"name": "elm"}, False),
        ({"name": "ash"}, {"name": "elm"}, False),
        ({"name!": "elm"}, {"name": "elm"}, False),
        ({"name": "dontcare", "name!": "ash"}, {"name": "elm"}, True),
        ({"price": "low"}, {"name": "oak"}, False),
        ({}, {"name": "yew"}, False),
    ],
)
def test_success_needs_every_answer_and_a_fitting_row(pubs, constraints, requests, success):
    assert Goal(constraints, requests).is_met(pubs.database) is success
