import copy
import os
import pickle
import subprocess
import sys
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from scme_tf.dialogue import BUILT_IN_DOMAINS, DialogueEnv, HandcraftedDialogue


def play(env, seed=None, before_step=lambda: None):
    """One dialogue under a fixed random policy: its observations, rewards and transcript."""
    rng, record = Random(0), []
    observation, info = env.reset(seed=seed)
    while not info:
        before_step()
        observation, reward, _, _, info = env.step(rng.choice(observation["mask"].nonzero()[0]))
        record.append((observation["state"].tobytes(), observation["mask"].tobytes(), reward))
    return record, env.unwrapped.transcript()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("setting", range(1, 7))
def test_gymnasium_checker(setting):
    check_env(gymnasium.make("scme_tf.dialogue:Dialogue-v0", setting=setting).unwrapped)


@pytest.mark.parametrize("domain", BUILT_IN_DOMAINS)
@pytest.mark.parametrize("setting", [2, 5, 6])
def test_invariants_under_any_actions(domain, setting):
    env, rng = DialogueEnv(setting, domain), Random(0)
    for seed in range(30):
        env.reset(seed=seed)
        rewards, terminated = [], False
        while not terminated:
            step = env.step(rng.randrange(env.action_space.n))
            observation, reward, terminated, truncated, info = step
            rewards.append(reward)
            assert observation in env.observation_space and not truncated
            for positions in env.domain.layout.goals.values():
                assert observation["state"][list(positions.values())].sum() == pytest.approx(1)
        assert len(rewards) <= 25
        assert sum(rewards) == 20 * info["success"] - len(rewards)


def test_the_turn_limit_terminates():
    env = DialogueEnv(1)
    env.reset(seed=0)
    steps = [env.step(3 * (turn % 2)) for turn in range(25)]
    assert [step[2] for step in steps] == [False] * 24 + [True]
    assert steps[-1][3:] == (False, {"success": False, "ending": "turn_limit"})


@pytest.mark.parametrize("mask_bye", [False, True])
def test_bye_ends_the_dialogue_unless_masked(mask_bye):
    env = DialogueEnv(2, mask_bye=mask_bye)
    bye = env.action_names.index("bye")
    env.reset(seed=0)
    assert env.step(0)[0]["mask"][bye] == (not mask_bye)
    assert env.step(bye)[2] == (not mask_bye)
    assert str(env.exchanges[-1][0]) == ("request(allowspets)" if mask_bye else "bye()")


def test_observations_are_fresh_arrays():
    env = DialogueEnv()
    expected = play(env, seed=0)
    observation, _ = env.reset(seed=0)
    first_action = Random(0).choice(observation["mask"].nonzero()[0])
    observation["state"][:] = observation["mask"][:] = 0
    assert env.step(first_action)[0]["state"].tobytes() == expected[0][0][0]
    assert not observation["state"].any()


def test_a_dialogue_depends_only_on_the_seed_and_the_generator_state():
    env = DialogueEnv(6)
    play(env, seed=1)
    for _ in range(5):
        play(env)
    generator_state = env.np_random.bit_generator.state
    expected = [play(env) for _ in range(5)]

    resumed, other = DialogueEnv(6), DialogueEnv(6)
    play(resumed, seed=2)
    resumed.reset(seed=1)
    resumed.np_random.bit_generator.state = generator_state

    def interfere():
        other.reset(seed=3)
        resumed.handcrafted_act()

    assert [play(resumed, before_step=interfere) for _ in range(5)] == expected
    resumed.reset(seed=2)  # Other ties among confusable words.
    resumed.np_random.bit_generator.state = generator_state
    assert [play(resumed) for _ in range(5)] != expected


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_like_the_original(write_pubs, clone):
    env = DialogueEnv(3, "Pubs", write_pubs())
    env.reset(seed=0)
    twin = clone(env)
    for action in (0, 3, 6):
        np.testing.assert_equal(twin.step(action), env.step(action))


def test_no_dependence_on_the_hash_seed_and_no_tensorflow():
    script = """
import sys, gymnasium
env = gymnasium.make("scme_tf.dialogue:Dialogue-v0", setting=4, mask_bye=True)
env.action_space.seed(0)
for seed in range(50):
    observation, info = env.reset(seed=seed)
    while not info:
        observation, *_, info = env.step(env.action_space.sample(observation["mask"]))
    print(env.unwrapped.transcript(), observation["state"].tolist())
assert "tensorflow" not in sys.modules
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | hash_seed)
        for hash_seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second and first.count(b"Outcome") == 50


@pytest.mark.parametrize("domain", BUILT_IN_DOMAINS)
def test_the_handcrafted_policy_solves_built_in_domains_by_either_route(domain):
    wrapped, env = HandcraftedDialogue(DialogueEnv(3, domain)), DialogueEnv(3, domain)
    successes = 0
    for seed in range(100):
        wrapped.reset(seed=seed)
        _, info = env.reset(seed=seed)
        while not info:
            *_, info = env.step_act(str(env.handcrafted_act()))
            assert wrapped.step(0)[4] == info
        assert wrapped.unwrapped.transcript() == env.transcript()
        successes += info["success"]
    assert successes >= 80


def test_the_transcript_shows_what_was_misheard():
    clean, noisy = (play(DialogueEnv(setting), seed=0)[1] for setting in (1, 6))
    assert clean.startswith("Goal: ") and " 0 System: hello()\n   User: " in clean
    assert clean.splitlines()[-1].startswith("Outcome: ")
    assert "Heard:" in noisy and "Heard:" not in clean


@pytest.mark.parametrize("action", [-1, 25, 1.5, "inform", None, np.array([0, 1])])
def test_an_action_out_of_range_is_an_error(action):
    env = DialogueEnv()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="from 0 to 24"):
        env.step(action)


@pytest.mark.parametrize(
    "act", ["affirm()", "request(phone)", "confirm(area=mars)", "inform()", "inform(name=nobody)"]
)
def test_an_impossible_system_act_is_an_error(act):
    env = DialogueEnv()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="cannot say"):
        env.step_act(act)


def test_stepping_outside_a_dialogue_is_an_error():
    env = DialogueEnv()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    play(env, seed=0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("setting", [0, 7, "3", 3.0, True])
def test_an_unknown_setting_is_an_error(setting):
    with pytest.raises(ValueError, match="1 to 6"):
        DialogueEnv(setting)
