"""The dialogue manager, and through it the tracker, masks and actions, worked on paper."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scme_tf.dialogue import Act, DialogueEnv, DialogueManager
from scme_tf.dialogue.acts import normalise, scored


class Scripted:
    """A manager whose next action is given with each user act, and whose view can be read."""

    def __init__(self, folder, **options):
        self.manager = DialogueManager("Pubs", self._policy, folder, seed=0, **options)

    def _policy(self, observation):
        names = self.manager.action_names
        state_names = self.manager.domain.layout.state_names
        self.state = dict(zip(state_names, observation["state"].tolist(), strict=True))
        self.allowed = {names[at] for at in observation["mask"].nonzero()[0]}
        return names.index(self._action)

    def __call__(self, heard, action="request_area"):
        self._action = action
        return str(self.manager.respond(heard))


@pytest.fixture
def talk(write_pubs):
    return Scripted(write_pubs())


def test_focus_rule(talk):
    talk([("inform(food=thai)", 0.6), ("inform(food=greek)", 0.2)])
    reply = talk([("inform(food=greek)", 0.5)], "select_food")
    beliefs = [talk.state[f"goal/food/{value}"] for value in ("thai", "greek", "**NONE**")]
    assert beliefs == pytest.approx([0.3, 0.6, 0.1])
    assert reply == "select(food=greek, food=thai)"


def test_the_method_none_fades_only_by_normalisation(talk):
    for turn in (2, 3, 4):
        talk("inform(food=thai)")
        assert talk.state["method/none"] == pytest.approx(1 / turn)


def test_short_answers_are_read_in_context(talk):
    assert talk([("inform(food=thai)", 0.5)], "confirm_food") == "confirm(food=thai)"
    talk([("affirm()", 0.8), ("negate()", 0.2)], "request_price")
    assert talk.state["goal/food/thai"] == pytest.approx(0.9)
    talk("inform(=dontcare)")
    assert talk.state["goal/price/dontcare"] == 1


def test_a_search_from_start_to_end(talk):
    always = {"request_area", "request_food", "request_price", "confirm_area", "confirm_food"}
    talk("inform(area=north, food=thai)")
    assert talk.allowed == always  # Price still tells two rows apart.
    assert talk.state["inform_info/2/count=2-4"] == talk.state["inform_info/2/discriminable"] == 1
    offer = talk("inform(price=dontcare)", "inform")
    assert offer == "inform(name=ash, area=north, food=thai, price=low)"
    assert talk("reqalts()", "inform_alternatives").startswith("inform(name=bay, ")
    assert talk("request(phone)", "inform_byname") == "inform(name=bay, phone=2)"
    assert talk("reqalts()", "inform_alternatives") == (
        "inform(name=none, name!=ash, name!=bay, area=north, food=thai, price=dontcare)"
    )
    assert talk.state["requested/phone"] == 0 and talk.state["offerHappened"] == 1
    assert talk("inform(area=east)", "inform") == "inform(name=none, area=east, food=thai)"
    assert talk("inform(name=yew)", "inform_byname") == "inform(name=none, name=yew)"
    assert talk("bye()", "reqmore") == "bye()"


def test_without_masks_an_empty_belief_gives_the_first_values(write_pubs):
    talk = Scripted(write_pubs(), setting=2)
    assert talk("hello()", "select_area") == "select(area=north, area=south)"
    assert set(talk.manager.action_names) - talk.allowed == {"repeat", "restart"}


@pytest.mark.parametrize(
    "bad, message",
    [
        (("shout(food=thai)", 0.1), "act type 'shout'"),
        (("inform(colour=red)", 0.1), "slot 'colour'"),
        (("inform(food=tai)", 0.1), "food 'tai'.*thai"),
        (("inform(type=zoo)", 0.1), "type 'zoo'"),
        (("inform(phone=1)", 0.1), "only be requested"),
        (("inform(food=thai", 0.1), "Cannot read"),
        ((Act("inform", "food"), 0.1), "Act of"),
        (("ack()", -0.1), "from 0 to 1"),
        (("ack()", float("nan")), "from 0 to 1"),
        (("ack()", "0.1"), "from 0 to 1"),
        (("ack()", 0.6), "total at most 1"),
        ("ack()", "pair"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(talk, bad, message):
    with pytest.raises(ValueError, match=message):
        talk([("inform(area=north)", 0.5), bad])
    talk([])
    assert talk.state["goal/area/**NONE**"] == talk.state["method/none"] == 1


def test_the_manager_sees_what_the_environment_shows():
    env, seen = DialogueEnv(3, "Cafes"), []
    manager = DialogueManager("Cafes", lambda observation: seen.append(observation) or action)
    for seed in range(10):
        observation, _ = env.reset(seed=seed)
        assert str(manager.reset()) == "hello()"
        for turn in range(6):
            action = [a for a in observation["mask"].nonzero()[0] if a < 9][-1 - turn % 3]
            reply = manager.respond(scored(env.exchanges[-1][2]))
            np.testing.assert_allclose(seen[-1]["state"], observation["state"], atol=1e-6)
            np.testing.assert_array_equal(seen[-1]["mask"], observation["mask"])
            observation, *_ = env.step(action)
            assert reply == env.exchanges[-1][0]


WORDS = st.text('aé ,="()', min_size=1).map(normalise).filter(bool)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(WORDS, st.none() | WORDS), max_size=3))
def test_acts_survive_their_text_form(items):
    act = Act("inform", tuple(items))
    assert Act.parse(str(act)) == act


def test_text_may_be_padded_and_in_any_case():
    parsed = Act.parse(" Inform( Food = Sea  Food , name != X )")
    assert parsed == Act("inform", (("food", "sea food"), ("name!", "x")))
