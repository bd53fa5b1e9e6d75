import json

import numpy as np
import pytest
import tensorflow as tf

from scme_tf import GymnasiumEnvironment
from scme_tf.common.randomness import RandomStream
from scme_tf.runs.migrations import upgrade
from scme_tf.runs.spec import RunSpec
from scme_tf.tasks import make_task
from scme_tf.training.frame_replay import FrameReplay, is_stacked
from scme_tf.training.replay import Replay

pytest.importorskip("ale_py")


def test_training_sees_clipped_rewards_and_the_score_is_the_games_own():
    env = GymnasiumEnvironment(make_task("ALE/SpaceInvaders-v5"), seed=0)
    steps = [env.reset()]
    while not steps[-1].is_last():
        steps.append(env.step(1))
    assert steps[0].observation.shape == (4, 84, 84) and steps[-1].discount == 0
    rewards = [float(step.reward) for step in steps]
    assert set(rewards) == {0, 1} and env.players[0].outcome()["return"] >= 5 * sum(rewards)


def test_a_quarter_of_the_frames_repeat_the_action_before():
    env, pressed = make_task("ALE/Pong-v5"), []
    env.reset(seed=0)
    ale = env.env.env._ale

    class Recorder:
        def __getattr__(self, name):
            return getattr(ale, name)

        def act(self, button):
            pressed.append(button)
            return ale.act(button)

    env.env.env._ale = Recorder()
    for step in range(600):
        env.step(2 + step % 2)
    assert len(pressed) == 2400
    assert np.mean(np.array(pressed[4::4]) == np.array(pressed[3:-1:4])) == pytest.approx(
        0.25, abs=0.05
    )


def test_a_later_episode_is_restored_exactly_and_a_long_one_is_truncated():
    def make():
        task = make_task("ALE/Pong-v5", options={"max_num_frames_per_episode": 400})
        return GymnasiumEnvironment(task, seed=0)

    env, restored = make(), make()
    steps = [env.step(action) for action in np.random.default_rng(0).integers(6, size=270)]
    assert [float(step.discount) for step in steps if step.is_last()] == [1, 1]
    restored.set_state(json.loads(json.dumps(env.get_state())))
    np.testing.assert_equal(*([e.step(2 + i % 2) for i in range(20)] for e in (env, restored)))


def test_a_run_of_format_4_keeps_its_raw_frames():
    name, _, options = upgrade(RunSpec.of({"Run.env": "ale_py:ALE/Pong-v5"}), 4).task
    assert make_task(name, options=options).observation_space.shape == (210, 160, 3)


@pytest.mark.parametrize("axis", [0, 2])
def test_frames_stored_once_give_the_samples_of_whole_stacks(trainer, axis):
    options = {"max_num_frames_per_episode": 30}
    settings = {"OffPolicyLoop.environments": 2, "OffPolicyLoop.replay_capacity": 64}
    loop = trainer(
        env="ALE/Pong-v5", agent="dqn", curiosity="none", options=options, settings=settings
    ).loop
    assert max(variable.shape.num_elements() for variable in loop.replay.variables) == 64 * 84 * 84

    rollouts = [loop._collect(loop.collectors[0]) for _ in range(3)]
    rollouts = tf.nest.map_structure(
        lambda x: np.moveaxis(x[:, 1:], 2, axis + 2) if x.ndim == 5 else x[:, 1:], rollouts
    )
    seen = rollouts[0].time_step
    assert is_stacked(seen.observation, seen.step_type, axis)
    assert not is_stacked(seen.observation, seen.step_type, 1)
    spec = tf.nest.map_structure(lambda x: tf.TensorSpec(x.shape[2:], x.dtype), rollouts[0])
    sizes = {"environments": 2, "capacity": 64, "n_steps": 3, "discount": 0.9}
    samples = []
    for replay in (FrameReplay(spec, axis, **sizes), Replay(spec, history=3, **sizes)):
        for rollout in rollouts:
            replay.add(tf.nest.map_structure(tf.constant, rollout))
        random = RandomStream()
        random.reseed(0)
        samples.append(tf.nest.map_structure(np.array, replay.sample(100, random)))
    np.testing.assert_equal(*samples)
