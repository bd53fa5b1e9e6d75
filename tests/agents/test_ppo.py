import math

import gin
import gymnasium
import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from fakes import ACTION, FIRST, LAST, MID, rollout, set_output
from tf_agents.drivers.dynamic_step_driver import DynamicStepDriver
from tf_agents.environments import TFPyEnvironment
from tf_agents.replay_buffers import TFUniformReplayBuffer
from tf_agents.specs import BoundedTensorSpec
from tf_agents.trajectories import time_step_spec
from tf_agents.utils import common

from scme_tf import GymnasiumEnvironment
from scme_tf.agents.ppo import PPO, clipped_objective
from scme_tf.common.compilation import DirectFunction, compiled


def agent_for_corridor(**options):
    tf.keras.utils.set_random_seed(0)
    env = GymnasiumEnvironment(toy_tasks.Corridor())
    return PPO(env.time_step_spec(), env.action_spec(), **options)


def values_of(variables):
    return np.concatenate([np.ravel(variable) for variable in variables])


def test_the_objective_is_clipped_only_where_the_ratio_has_moved_the_right_way():
    ratio, advantages = tf.Variable([1.5, 1.5, 0.5, 0.5, 1.1]), tf.constant([2.0, -2, 2, -2, 3])
    with tf.GradientTape() as tape:
        objective = clipped_objective(ratio, advantages, 0.2)
    np.testing.assert_allclose(objective, [2.4, -3, 1, -1.6, 3.3], rtol=1e-6)
    np.testing.assert_allclose(tape.gradient(objective, ratio), [0, -2, 2, 0, 3])
    np.testing.assert_allclose(clipped_objective(ratio, advantages, 0), [3, -3, 1, -1, 3.3])


@pytest.mark.parametrize(
    ("weights", "policy", "value", "share"),
    [
        (None, 0, (3.25**2 + 1) / 3, 2 / 3),
        ([2.0], 0, 2 * (3.25**2 + 1) / 3, 4 / 3),
        ([[3.0, 1, 5, 7]], -(3 - 1) / 3, (3 * 3.25**2 + 1) / 3, 4 / 3),
    ],
)
def test_the_loss_on_paper(weights, policy, value, share):
    """TD errors are 3 and 1, so advantages are 3.25 and 1, or ±1 once standardised."""
    agent = agent_for_corridor(discount=0.5, trace_decay=0.5, entropy_weight=0.1)
    set_output(agent.network.value_head.layers[0], [2])
    set_output(agent.network.action_head.dense, [0, 0])
    before = values_of(agent.variables)
    info = agent.loss(rollout([FIRST, MID, LAST, FIRST], [4, 2, 90, 0], [1] * 4), weights)
    entropy = share * math.log(2)
    np.testing.assert_allclose(info.extra, [policy, value, entropy], atol=1e-5)
    assert info.loss.numpy() == pytest.approx(policy + 0.5 * value - 0.1 * entropy, rel=1e-5)
    np.testing.assert_array_equal(values_of(agent.variables), before)


@pytest.mark.parametrize(("weight", "moves"), [(0.0, False), (1.0, True)])
def test_a_rollout_without_weight_teaches_nothing(weight, moves):
    agent = agent_for_corridor(epochs=2)
    before = values_of(agent.network.trainable_variables)
    agent.train(rollout([FIRST, MID, MID], [4, 2, 0], [1] * 3), tf.constant([weight]))
    assert np.any(values_of(agent.network.trainable_variables) != before) == moves


def test_it_learns_under_a_stock_driver_from_rollouts_of_unknown_length():
    env = TFPyEnvironment(
        GymnasiumEnvironment([gymnasium.make("CartPole-v1") for _ in range(8)], seed=0)
    )
    agent = PPO(env.time_step_spec(), env.action_spec(), learning_rate=3e-3)
    replay = TFUniformReplayBuffer(agent.collect_data_spec, 8)
    driver = DynamicStepDriver(env, agent.collect_policy, [replay.add_batch], num_steps=1024)
    collect, train = map(common.function, (driver.run, lambda: agent.train(replay.gather_all())))
    endings = []
    for _ in range(6):
        replay.clear()
        collect()
        train()
        endings.append(np.sum(replay.gather_all().is_last()))
    assert endings[-1] < endings[0] / 2
    assert "PPOClipAgent" not in gin.operative_config_str()


@pytest.mark.slow
def test_it_trains_on_rollouts_of_large_images():
    spec = BoundedTensorSpec([64, 64, 3], tf.uint8, 0, 255)
    agent = PPO(time_step_spec(spec), ACTION, epochs=1)
    one = rollout([MID] * 129, [1] * 129, [1] * 129).replace(
        observation=tf.ones([1, 129, *spec.shape], tf.uint8)
    )
    experience = tf.nest.map_structure(lambda x: tf.repeat(x, 16, 0), one)
    assert np.isfinite(DirectFunction(compiled(lambda e: agent.train(e).loss))(experience))
    assert agent.train_step_counter == 8
