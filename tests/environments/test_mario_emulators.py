"""The real game, on both emulators."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.mario import MarioEnv, game
from scme_tf.environments.mario.controls import joypad

REASON = "needs both emulators, as in the group test"
reference = pytest.importorskip("gym_super_mario_bros", reason=REASON)
pytest.importorskip("stable_retro", reason=REASON)

ID = "scme_tf.environments.mario:Mario-v0"
EMULATORS = ("nes-py", "retro")
on_both = pytest.mark.parametrize("emulator", EMULATORS)


def hold(name, steps):
    return [MarioEnv.action_names.index(name)] * steps


def run_and_jump(spans):
    """Runs and jumps by turns, for these numbers of steps."""
    names = ("right+B", "right+A+B")
    return [a for i, n in enumerate(spans.split()) for a in hold(names[i % 2], int(n))]


# A random search with backtracking found this route, which wins on both emulators.
TO_THE_FLAG = run_and_jump(
    "0 6 2 8 10 6 12 6 2 8 16 8 2 4 2 6 16 4 10 8 4 6 6 6 10 8 10 6 6 6 6 4 "
    "10 8 16 8 10 6 4 6 6 8 16 4 4 4 4 4 10 4 12 4 6 4 14 4 10 4 16 4 2 6 10 6"
)
# What the greedy export of the run in docs/mario.md presses on stable-retro, one digit an action.
TRAINED_POLICY = (
    "999999999dddbdd9dad999aaaaaaab99daa0c99b0bb99aad9099dddbbaa12b99727aab98aa89d99ddba998aa"
    "88dab09ad9999988dd9998aad8b8dddcaa999bbd99dd2999daabaab99aab989909d9999baabdbb00daa998aa"
    "ddddb99d909a9d2999db8da9999d977a9db999b9ad99aaaaaa99dddabdbb99999a888b88989888d99dd91888"
)
THROUGH_THE_PIPE = [
    *run_and_jump("12 6 10 8 6 8 12 8 6 6 12 6 2"),
    *hold("left+A+B", 3),
    *hold("none", 10),
    *hold("down", 30),
    *(hold("right", 8) + hold("right+A", 6)) * 4,
    *hold("right", 70),
]
INTO_AN_ENEMY = hold("right", 60)
INTO_A_PIT = TO_THE_FLAG[:146] + hold("right", 60)


def play(env, actions):
    """Returns the observations, rewards and infos, up to the episode's end."""
    env.reset()
    steps = []
    for action in actions:
        observation, reward, terminated, truncated, info = env.step(action)
        steps.append((observation, reward, info))
        assert not truncated
        if terminated:
            break
    return tuple(zip(*steps, strict=True))


def assert_same_episode(one, other):
    np.testing.assert_array_equal(one[0], other[0])
    assert one[1:] == other[1:]


def random_actions(seed, count):
    return np.random.default_rng(seed).integers(14, size=count).tolist()


@pytest.fixture(scope="module")
def winning_runs():
    actions = TO_THE_FLAG + hold("right", 50)
    return {name: play(MarioEnv("sparse", emulator=name), actions) for name in EMULATORS}


@on_both
def test_the_flag_ends_the_episode_and_pays_exactly_once(winning_runs, emulator):
    _, rewards, infos = winning_runs[emulator]
    assert [reward for reward in rewards if reward] == [1] * 19 + [6]
    assert [info["success"] for info in infos] == [False] * (len(infos) - 1) + [True]
    assert (infos[-1]["x"], infos[-1]["distance"]) == (3161, 1)


def test_a_trained_policys_presses_reach_the_flag_which_pays_once():
    actions = [int(digit, 16) for digit in TRAINED_POLICY]
    _, rewards, infos = play(MarioEnv("sparse", emulator="retro"), actions + hold("right", 50))
    assert len(rewards) == len(actions) and infos[-1]["success"]
    assert [reward for reward in rewards if reward] == [1] * 19 + [6]


def test_the_default_grey_sets_mario_apart_from_the_sky():
    def marios_darkest_pixel_below_the_sky(**options):
        frame = play(MarioEnv(emulator="retro", **options), hold("A", 6))[0][-1][..., -1]
        return int(frame[15, 20]) - int(frame[15:28, 5:11].min())

    assert marios_darkest_pixel_below_the_sky() > 2 * marios_darkest_pixel_below_the_sky(
        grey="luma"
    )


def test_the_emulators_play_the_same_game(winning_runs):
    slow, fast = (winning_runs[name][2] for name in EMULATORS)
    assert abs(len(slow) - len(fast)) <= 1
    for one, other in zip(slow, fast, strict=False):
        assert abs(one["x"] - other["x"]) <= 12  # One step's run; nes-py lags by up to a frame.
        assert abs(one["clock"] - other["clock"]) <= 1


def test_the_emulators_draw_the_same_shapes():
    screens = [MarioEnv(emulator=name, render_mode="rgb_array").render() for name in EMULATORS]
    slow, fast = (screen.reshape(-1, 3) for screen in screens)
    colour_pairs = np.unique(np.hstack([slow, fast]), axis=0)
    assert len(colour_pairs) == len(np.unique(slow, axis=0)) == len(np.unique(fast, axis=0)) > 5
    assert np.abs(slow.astype(int) - fast).mean() < 16


@pytest.mark.parametrize(
    "actions, wins",
    [(TO_THE_FLAG, True), (INTO_AN_ENEMY, False), (INTO_A_PIT, False)],
    ids=["flag", "enemy", "pit"],
)
def test_the_rules_agree_with_gym_super_mario_bros(actions, wins):
    env = reference.SuperMarioBrosEnv(target=(1, 1))
    env.reset()
    # Its game starts later than ours, and the route depends on the enemies' timing.
    env.ram[:] = np.frombuffer(MarioEnv()._emulator.ram(), np.uint8)
    for action in np.repeat(actions, 4):
        _, _, done, _, info = env.step(joypad(MarioEnv.action_names[action]))
        status = game.read_status(env.ram.tobytes())
        assert (status.x, status.clock) == (info["x_pos"], info["time"])
        assert (status.won, status.dead) == (info["flag_get"], done and not info["flag_get"])
        if done:
            break
    assert done and status.won == wins
    assert (env.ram[game.Y_PAGE] > 1) == (actions is INTO_A_PIT)


def test_distance_and_milestones_survive_a_pipe():
    _, rewards, infos = play(MarioEnv("sparse", emulator="retro"), THROUGH_THE_PIPE)
    assert np.diff([info["x"] for info in infos]).min() < -900
    assert np.diff([info["distance"] for info in infos]).min() == 0
    # The pipe leads from 29% to 83%, and an enemy waits at 86%.
    assert [reward for reward in rewards if reward] == [1] * 5 + [11, 1, -1]


@on_both
def test_the_games_clock_ends_the_episode(emulator):
    env = MarioEnv("sparse", emulator=emulator)
    for address, digit in enumerate((0, 0, 3), game.CLOCK_DIGITS.start):
        env._emulator.write(address, digit)
    env._emulator.save()
    _, rewards, infos = play(env, hold("none", 30))
    assert 10 < len(rewards) <= 15  # The clock ticks every fifth step.
    assert rewards[-1] == sum(rewards) == -1 and infos[-1]["clock"] == 0


@pytest.mark.parametrize("stage", ["1-2", "2-2", "3-2", "4-4", "7-3"])
def test_other_stages_are_those_of_gym_super_mario_bros(stage):
    env = reference.SuperMarioBrosEnv(target=tuple(map(int, stage.split("-"))))
    for emulator in EMULATORS:
        ram = MarioEnv(stage=stage, emulator=emulator)._emulator.ram()
        assert game.read_status(ram) == game.read_status(env.ram.tobytes())


@on_both
def test_gymnasiums_checker_passes(emulator):
    env = gymnasium.make(ID, reward="sparse", emulator=emulator, render_mode="rgb_array")
    check_env(env.unwrapped)
    assert env.render().shape == (224, 240, 3) and env.metadata["render_fps"] == 15


def test_plays_without_tensorflow_or_a_display():
    code = f"""if True:
        import sys, gymnasium
        for emulator in {EMULATORS}:
            env = gymnasium.make({ID!r}, emulator=emulator, render_mode="rgb_array")
            env.reset(), env.step(7), env.render()
        assert "tensorflow" not in sys.modules
    """
    variables = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run([sys.executable, "-c", code], check=True, env=variables)


@on_both
def test_an_episode_does_not_depend_on_earlier_ones(emulator):
    env, actions = MarioEnv(emulator=emulator), random_actions(0, 40)
    start, first = env.reset()[0], play(env, actions)
    for earlier in (INTO_AN_ENEMY, random_actions(1, 21)):
        play(env, earlier)
        np.testing.assert_array_equal(env.reset()[0], start)
        assert_same_episode(play(env, actions), first)


@on_both
def test_games_in_several_threads_do_not_disturb_each_other(emulator):
    def episode(level):
        return play(MarioEnv(stage=f"1-{level}", emulator=emulator), random_actions(level, 20))

    alone = [episode(level) for level in (1, 2, 3, 4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # Switches threads within steps.
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(episode, (1, 2, 3, 4)))
    finally:
        sys.setswitchinterval(interval)
    for one, other in zip(alone, together, strict=True):
        assert_same_episode(one, other)


@on_both
def test_a_saved_state_resumes_exactly(emulator):
    original, resumed = (
        GymnasiumEnvironment([MarioEnv(emulator=emulator) for _ in range(2)], seed)
        for seed in (0, 1)
    )
    original.reset()
    for actions in zip(INTO_AN_ENEMY[:45], TO_THE_FLAG, strict=False):
        original.step(np.array(actions))
    state = json.loads(json.dumps(original.get_state()))
    assert len(state[0]["actions"]) < len(state[1]["actions"])  # One is in its second episode.

    resumed.set_state(state)
    for actions in np.reshape(random_actions(2, 20), (10, 2)):
        np.testing.assert_equal(tuple(resumed.step(actions)), tuple(original.step(actions)))
