"""The user's rules, with each habit either certain or impossible."""

from random import Random

import pytest

from scme_tf.dialogue import Act
from scme_tf.dialogue.domain.goals import Goal
from scme_tf.dialogue.settings import STANDARD_USER
from scme_tf.dialogue.user.user import User

ASH = "inform(name=ash, area=north, food=thai)"
OPENING = ["hello()", "request(area)", "request(food)"]  # Leaves only `bye` on the agenda.


def make_user(domain, *habits):
    goal = Goal({"area": "north", "food": "thai"}, {"name": None, "phone": None})
    certain = {habit: (habit in habits,) * 2 for habit in STANDARD_USER}
    return User(domain.ontology, goal, certain, Random(0))


def talk(user, *system_acts):
    return [str(user.respond(Act.parse(act))) for act in system_acts]


@pytest.mark.parametrize(
    "habits, reply",
    [
        ([], "inform(type=pub)"),
        (["greet"], "hello()"),
        (["greet", "merge_inform"], "hello(type=pub, area=north, food=thai)"),
    ],
)
def test_opening(pubs, habits, reply):
    assert talk(make_user(pubs, *habits), "hello()") == [reply]


@pytest.mark.parametrize(
    "habits, system_acts, reply",
    [
        ([], ["request(price)"], "inform(price=dontcare)"),
        (["omit_slot"], ["select(price=low, price=high)"], "inform(=dontcare)"),
        ([], ["confirm(area=north)"], "affirm()"),
        ([], ["confirm(price=low)"], "negate(price=dontcare)"),
        ([], ["confirm(area=dontcare)"], "inform(area=north)"),
        (["correct_by_negate"], ["confirm(area=east)"], "negate(area=north)"),
        (["correct_by_deny"], ["confirm(area=east)"], "deny(area=east, area=north)"),
        ([], ["reqmore()"], "inform(type=pub, area=north, food=thai)"),
        ([], [ASH], "request(phone)"),
        (["name_the_venue"], [ASH], "request(phone, name=ash)"),
        (["thank"], [ASH], "thankyou()"),
        ([], [ASH, "request(price)"], "request(name=ash, phone)"),
        ([], [ASH, "inform(name=ash, phone=1)"], "bye()"),
        ([], [ASH, "inform(name=bay, phone=2)"], "inform(name=ash)"),
        (["reject_first_offer"], [ASH, "inform(name=ash)"], "reqalts()"),
        (["reject_first_offer"], [ASH, "inform(name=bay)"], "request(phone)"),
        (["ask_spontaneously"], ["inform(name=ash, area=north)"], "confirm(food=thai)"),
        (["relax_constraint"], ["inform(name=none, food=thai)"], "reqalts(food=dontcare)"),
        ([], ["inform(name=none, name!=bay, area=north)"], "request(name=bay, phone)"),
    ],
)
def test_reactions(pubs, habits, system_acts, reply):
    assert talk(make_user(pubs, *habits), *OPENING, *system_acts)[-1] == reply


def test_patience_runs_out_on_repeated_acts(pubs):
    user = make_user(pubs)
    patience = user.patience
    replies = talk(user, *["request(area)"] * (patience + 1))
    assert replies == ["inform(area=north)"] * patience + ["bye()"]


def test_a_spontaneous_question_adds_requests(pubs):
    user = make_user(pubs, "ask_spontaneously")
    talk(user, *OPENING, "inform(name=ash, area=north)")
    assert user.goal.requests == {"name": "ash", "phone": None, "area": "north"}
    assert "name" not in user.goal.constraints


def test_settling_for_a_listed_venue_relaxes_what_was_left_out(pubs):
    user = make_user(pubs)
    talk(user, *OPENING, "inform(name=none, name!=elm, area=north)")
    assert user.goal.constraints == {"area": "north", "food": "dontcare"}


def test_a_changed_goal_never_reuses_a_value(pubs):
    user = make_user(pubs)
    values = ["north"]
    for _ in range(3):
        talk(user, f"inform(name=none, area={values[-1]})")
        values.append(user.goal.constraints["area"])
    assert sorted(values[1:3]) == ["east", "south"] and values[3] == "dontcare"


def test_a_question_about_near_becomes_a_confirm(pubs):
    user = make_user(pubs)
    user.goal.constraints["near"] = "park"
    user.goal.requests = {"name": "ash", "near": None}
    assert talk(user, "request(area)") == ["confirm(name=park, near)"]
