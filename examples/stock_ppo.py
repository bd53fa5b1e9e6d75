"""A stock TF-Agents PPO script on CartPole. The two lines marked `+` add SCME.

This time the environment pays the bonus, so the agent is untouched.
"""

import scme_tf  # Before TF-Agents, for which it selects Keras 2.

# isort: split
import gymnasium
import tensorflow as tf
from tf_agents.agents import PPOClipAgent
from tf_agents.drivers.dynamic_episode_driver import DynamicEpisodeDriver
from tf_agents.drivers.dynamic_step_driver import DynamicStepDriver
from tf_agents.environments import TFPyEnvironment
from tf_agents.metrics.tf_metrics import AverageReturnMetric
from tf_agents.networks.actor_distribution_network import ActorDistributionNetwork
from tf_agents.networks.value_network import ValueNetwork
from tf_agents.replay_buffers import TFUniformReplayBuffer
from tf_agents.utils import common

tf.keras.utils.set_random_seed(0)
py_env = scme_tf.GymnasiumEnvironment([gymnasium.make("CartPole-v1") for _ in range(8)], seed=0)
curiosity = scme_tf.SCME(py_env.observation_spec(), py_env.action_spec())  # +
py_env = scme_tf.CuriosityWrapper(py_env, curiosity)  # +
env = TFPyEnvironment(py_env)
test_env = TFPyEnvironment(scme_tf.GymnasiumEnvironment("CartPole-v1", seed=1))

agent = PPOClipAgent(
    env.time_step_spec(),
    env.action_spec(),
    tf.keras.optimizers.Adam(3e-3),
    ActorDistributionNetwork(env.observation_spec(), env.action_spec(), fc_layer_params=[64]),
    ValueNetwork(env.observation_spec(), fc_layer_params=[64]),
    importance_ratio_clipping=0.2,
    num_epochs=4,
    normalize_rewards=False,
)
agent.initialize()

rollout = TFUniformReplayBuffer(agent.collect_data_spec, env.batch_size)
collect = common.function(
    DynamicStepDriver(env, agent.collect_policy, [rollout.add_batch], num_steps=1024).run
)
train = common.function(lambda: agent.train(rollout.gather_all()))

for _ in range(15):
    collect()
    train()
    rollout.clear()

mean_return = AverageReturnMetric()
common.function(DynamicEpisodeDriver(test_env, agent.policy, [mean_return], num_episodes=10).run)()
print(f"Mean return: {mean_return.result():.0f}")
