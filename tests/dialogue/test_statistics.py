"""Compares whole simulations with the statistics recorded from PyDial, on all 18 tasks."""

import json
from collections import Counter
from random import Random

import numpy as np
import pytest

from scme_tf.dialogue import DialogueEnv, HandcraftedDialogue
from scme_tf.dialogue.acts import are_same, scored

DIALOGUES_PER_SEED = 100


def simulate(env, policy, dialogues):
    """Returns a row of figures for each dialogue, and one for each turn that was heard."""
    player = HandcraftedDialogue(env) if policy == "handcrafted" else env
    rng, per_dialogue, per_turn = Random(0), [], []
    for number in range(dialogues):
        observation, info = env.reset(seed=None if number % DIALOGUES_PER_SEED else number)
        row = Counter()
        while not info:
            action = rng.choice(observation["mask"].nonzero()[0])
            observation, reward, _, _, info = player.step(action)
            row["reward"] += reward
            row["turns"] += 1
        row["success"] = info["success"]
        row[info["ending"]] = 1
        first, last = env.initial_goal, env.user.goal.copy()
        last.drop_name_constraints()
        row["goal_changed"] = first.constraints != last.constraints
        for system_act, user_act, heard in env.exchanges:
            if user_act:
                row["user", user_act.type] += 1
                row["system", system_act.type] += 1
            if heard:
                correct = [are_same(act, user_act) for act in heard[0]]
                per_turn.append((len(correct), correct[0], any(correct), scored(heard)[0][1]))
        per_dialogue.append(row)
    return per_dialogue, np.array(per_turn, float)


@pytest.mark.parametrize("policy", ["handcrafted", "random"])
@pytest.mark.parametrize("domain", ["CamRestaurants", "SFRestaurants", "Laptops11"])
@pytest.mark.parametrize("setting", range(1, 7))
def test_statistics_match_pydial(dialogue_data, setting, domain, policy):
    tasks = json.loads((dialogue_data / "reference" / "statistics.json").read_text())["tasks"]
    expected = tasks[f"env{setting}-{domain}"][policy]
    dialogues = expected["dialogues"]
    env = DialogueEnv(setting, domain, dialogue_data / "pydial-data")
    per_dialogue, per_turn = simulate(env, policy, dialogues)

    def within(sd, n_reference, n_ours, between_runs):
        """Four standard errors. Under noise, ties among confusable words vary between runs."""
        return 4 * np.sqrt(sd**2 / n_reference + sd**2 / n_ours + (setting > 2) * between_runs**2)

    def check(key, mean, between_runs, sd=None):
        ours = np.array([row[key] for row in per_dialogue], float)
        tolerance = within(ours.std() if sd is None else sd, dialogues, dialogues, between_runs)
        assert ours.mean() == pytest.approx(mean, abs=tolerance), key

    def check_share(key, share):
        check(key, share, 0.012, sd=np.sqrt(share * (1 - share)))

    check_share("success", expected["success_rate"])
    check("turns", expected["turns_mean"], 0.15, expected["turns_std"])
    check("reward", expected["reward_mean"], 0.35, expected["reward_std"])
    check_share("goal_changed", expected["goal_changed"])
    for ending, share in expected["endings"].items():
        if share * dialogues >= 20 and (1 - share) * dialogues >= 20:
            check_share(ending, share)
    for speaker in ("user", "system"):
        for kind, count in expected[f"{speaker}_act_types"].items():
            if count >= 20:
                check((speaker, kind), count / dialogues, 0.2)

    length, top_correct, listed, top_score = per_turn.mean(axis=0)
    tolerance = within(per_turn[:, 0].std(), expected["user_turns"], len(per_turn), 0.03)
    assert length == pytest.approx(expected["nbest_length_mean"], abs=tolerance)
    assert top_correct == pytest.approx(expected["top_hypothesis_correct"], abs=0.015)
    assert listed == pytest.approx(expected["true_act_in_nbest"], abs=0.015)
    assert top_score == pytest.approx(expected["top_confidence_mean"], abs=0.004)
