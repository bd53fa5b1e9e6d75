"""Replays dialogues recorded from PyDial through the tracker, masks, actions and policy."""

import copy
import gzip
import json
from random import Random

import numpy as np
import pytest

from scme_tf.dialogue import Act, DialogueEnv, load_domain
from scme_tf.dialogue.domain.evidence import Reader
from scme_tf.dialogue.domain.goals import Goal
from scme_tf.dialogue.settings import SETTINGS
from scme_tf.dialogue.system.handcrafted import handcrafted_act
from scme_tf.dialogue.system.system import System

DOMAINS = ["CamRestaurants", "SFRestaurants", "Laptops11"]


def to_item(slot, operator, value):
    value = "not available" if value == "" else value  # As the table reader spells an empty cell.
    return (slot or "") + "!" * (operator == "!="), value and value.lower()


def to_act(recorded):
    return Act(recorded["type"], tuple(to_item(*item) for item in recorded["items"]))


def to_goal(recorded):
    return Goal(dict(to_item(*item) for item in recorded["constraints"]), recorded["requests"])


class ReaderBeforeAnyOffer(Reader):
    """Until the first offer of a whole run, PyDial does not take a question to mean `byname`."""

    def _read(self, *args, **kwargs):
        stated, asked, method, discourse_act = super()._read(*args, **kwargs)
        return stated, asked, 0 if asked and not stated else method, discourse_act


class GuidedRandom(Random):
    """Makes the random choices that would lead to a recorded act, where that is possible."""

    def aim_at(self, act, database):
        self._items, self._database = dict(act.items), database
        return self

    def _rows(self, rows):
        columns = self._database.columns
        cells = [(slot, value) for slot, value in self._items.items() if slot in columns]
        return [row for row in rows if all(columns[s][row] == v for s, v in cells)] or rows

    def randrange(self, stop):
        return self._rows(range(stop))[0]

    def choice(self, options):
        if isinstance(options[0], int):
            return self._rows(options)[0]
        wanted = [self._items.get("name"), *self._items]
        return next((option for option in options if option in wanted), options[0])

    def sample(self, entries, count):
        row = self._rows(range(len(self._database.names)))[0]
        order = [slot for slot in self._items if slot != "name"]

        def rank(entry):
            slot = entry if isinstance(entry, str) else entry[0]
            if slot in order:
                return order.index(slot)
            is_silent = slot == "name" or self._database.columns[slot][row] == "not available"
            return len(order) + (not is_silent)

        return sorted(entries, key=rank)[:count]


@pytest.mark.parametrize("name", DOMAINS)
def test_names_of_states_and_actions(dialogue_data, name):
    layout = json.loads((dialogue_data / "reference" / "layout.json").read_text())[name]
    env = DialogueEnv(domain=name, data_dir=dialogue_data / "pydial-data")
    assert env.state_names == layout["state"]
    assert env.action_names == layout["actions"]


@pytest.mark.parametrize("name", DOMAINS)
@pytest.mark.parametrize("setting", [1, 3, 4, 6])
def test_recorded_dialogues_replay(dialogue_data, setting, name):
    domain = load_domain(name, dialogue_data / "pydial-data")
    with gzip.open(
        dialogue_data / "reference" / "traces" / f"env{setting}-{name}.jsonl.gz"
    ) as file:
        dialogues = [json.loads(line) for line in file]
    assert len(dialogues) == 30
    rng, full_reader = GuidedRandom(), domain.reader
    early_domain = copy.copy(domain)
    early_domain.reader = ReaderBeforeAnyOffer(domain.layout)
    for dialogue in dialogues:
        system = System(early_domain, SETTINGS[setting].masks, mask_bye=False, rng=rng)
        for turn in dialogue["turns"]:
            said = to_act(turn["system_act"])
            if turn["summary_action"]:
                rng.aim_at(said, domain.database)
                action = domain.layout.action_names.index(turn["summary_action"])
                assert system.convert(action) == said
            if turn["state"] is None:
                break
            if said.type == "inform" and said.items[0] != ("name", "none"):
                early_domain.reader = full_reader
            system.say(said)
            scores = [heard["confidence"] for heard in turn["nbest"]]
            system.hear((list(map(to_act, turn["nbest"])), scores, 1.0))

            observation = system.observe()
            state = np.zeros(len(domain.layout.state_names))
            state[list(map(int, turn["state"]))] = list(turn["state"].values())
            np.testing.assert_allclose(observation["state"], state, rtol=0, atol=1e-6)
            assert system.tracker.bye_mass == pytest.approx(turn["bye_belief"], abs=1e-6)
            assert observation["mask"].tolist() == turn["mask"]
            expected = to_act(turn["hdc_act"])
            rng.aim_at(expected, domain.database)
            assert handcrafted_act(system.tracker, rng) == expected
        assert to_goal(dialogue["final_goal"]).is_met(domain.database) == dialogue["success"]
