import math

import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from fakes import FIRST, LAST, MID, rollout, set_output
from tf_agents.drivers.dynamic_step_driver import DynamicStepDriver
from tf_agents.environments import TFPyEnvironment
from tf_agents.replay_buffers import TFUniformReplayBuffer
from tf_agents.specs import BoundedTensorSpec
from tf_agents.trajectories import time_step_spec
from tf_agents.utils import common

from scme_tf import ActorCriticAgent, GymnasiumEnvironment
from scme_tf.agents.actor_critic_network import ActorCriticNetwork
from scme_tf.agents.advantages import generalised_advantages
from scme_tf.agents.ppo import PPO
from scme_tf.common.randomness import seeded

VALUES = tf.constant([[1.0, 2.0, 8.0, 100.0, 4.0]])


@pytest.mark.parametrize(
    ("last_discount", "trace_decay", "expected"),
    [
        (0, 1, [1 + 0.5 * 2 - 1, 2 - 2]),
        (1, 1, [1 + 0.5 * 2 + 0.25 * 8 - 1, 2 + 0.5 * 8 - 2]),
        (1, 0.5, [(1 + 0.5 * 2 - 1) + 0.25 * 4, 4]),
    ],
)
def test_time_outs_bootstrap_and_true_endings_do_not(last_discount, trace_decay, expected):
    experience = rollout(
        [FIRST, MID, LAST, FIRST, MID], [1, 2, 0, 50, 0], [1, last_discount, 1, 1, 1]
    )
    advantages = generalised_advantages(experience, VALUES, 0.5, trace_decay)
    np.testing.assert_allclose(advantages[0], [*expected, 0, 50 + 0.5 * 4 - 100])


def test_the_actor_critics_loss_on_paper():
    env = GymnasiumEnvironment(toy_tasks.Corridor())
    agent = ActorCriticAgent(
        env.time_step_spec(), env.action_spec(), discount=0.5, entropy_weight=0.1
    )
    set_output(agent.network.value_head.layers[0], [2])
    set_output(agent.network.action_head.dense, [0, 0])
    info = agent.loss(rollout([FIRST, MID, MID], [4, 2, 0], [1, 1, 1]))
    advantages = np.array([4 + 0.5 * 2 + 0.25 * 2 - 2, 2 + 0.5 * 2 - 2])
    policy, value, entropy = math.log(2) * advantages.mean(), (advantages**2).mean(), math.log(2)
    np.testing.assert_allclose(info.extra, [policy, value, entropy], rtol=1e-5)
    assert info.loss.numpy() == pytest.approx(policy + 0.5 * value - 0.1 * entropy, rel=1e-5)


def test_the_lstm_steps_as_keras_cell_does_with_the_same_weights():
    action = BoundedTensorSpec([], tf.int32, 0, 1)
    network = ActorCriticNetwork(BoundedTensorSpec([3], tf.float32, 0, 1), action, (), lstm_size=2)
    seen, h, c = (tf.random.stateless_uniform([4, n], [n, i]) for i, n in enumerate((3, 2, 2)))
    _, state = network.step(seen, {"lstm_h": h, "lstm_c": c})
    _, expected = network.lstm(seen, [h, c])
    np.testing.assert_allclose([state["lstm_h"], state["lstm_c"]], expected, atol=1e-6)


def test_an_untrained_recurrent_ppo_still_shows_a_cue_after_twenty_steps():
    """The cue is one of 200 bits, of which half are always on."""
    spec, action = BoundedTensorSpec([200], tf.float32, 0, 1), BoundedTensorSpec([], tf.int32, 0, 1)
    seen = np.tile(np.float32([0, 1]), (2, 21, 100))
    seen[0, 0, 0] = 1

    def trace(agent_class):
        with seeded(0):
            network = agent_class(
                time_step_spec(spec), action, hidden=(64, 64), lstm_size=64
            ).network
        network.features.observe(seen.reshape(-1, 200))
        _, values = network.unroll(seen, tf.fill([2, 21], MID), network.initial_state(2))
        return abs(values[0, -1] - values[1, -1])

    assert trace(PPO) > 0.01 > 10 * trace(ActorCriticAgent)


def test_a_recurrent_actor_critic_learns_to_remember_under_a_stock_driver():
    env = TFPyEnvironment(GymnasiumEnvironment([toy_tasks.Recall() for _ in range(16)], seed=0))
    agent = ActorCriticAgent(
        env.time_step_spec(), env.action_spec(), hidden=[16], lstm_size=16, learning_rate=0.01
    )
    replay = TFUniformReplayBuffer(agent.collect_data_spec, 16)
    run = common.function(
        DynamicStepDriver(env, agent.collect_policy, [replay.add_batch], num_steps=112).run
    )
    train, carried = common.function(agent.train), (None, None)
    for _ in range(150):
        replay.clear()
        carried = run(*carried)
        experience = replay.gather_all()
        train(experience)
    assert np.mean(experience.reward[experience.is_last()]) > 0.9
