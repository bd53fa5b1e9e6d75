"""Trains under `MirroredStrategy`: `python mirrored.py DEVICES METHOD...`.

Logical devices can be set only before TensorFlow starts, so this needs a process of its own.
"""

import sys
import tempfile

import scme_tf

# isort: split
import fakes
import numpy as np
import tensorflow as tf
from tf_agents.agents import DqnAgent
from tf_agents.drivers.dynamic_step_driver import DynamicStepDriver
from tf_agents.environments import TFPyEnvironment
from tf_agents.networks.q_network import QNetwork
from tf_agents.replay_buffers import TFUniformReplayBuffer
from tf_agents.train.learner import Learner
from tf_agents.train.utils import train_utils


def trained(name, strategy, batch=None, environment_pays=False):
    """The agent after two updates on one batch, and that batch."""
    tf.keras.utils.set_random_seed(0)
    env = scme_tf.GymnasiumEnvironment("CartPole-v1", seed=0)
    # Wide layers get Adam's kernel, and a small batch size makes the model learn in a loop.
    options = {"hidden": [150, 150], "batch_size": 4} if name == "RND" else {}
    with strategy.scope():
        method = getattr(fakes, name, None) or getattr(scme_tf, name)
        model = method(env.observation_spec(), env.action_spec(), **options)
        if environment_pays:
            env = scme_tf.CuriosityWrapper(env, model, train=False)
        env, step = TFPyEnvironment(env), train_utils.create_train_step()
        network = QNetwork(env.observation_spec(), env.action_spec(), fc_layer_params=[8])
        sgd = tf.keras.optimizers.legacy.SGD(0.1)
        agent = DqnAgent(
            env.time_step_spec(), env.action_spec(), network, sgd, train_step_counter=step
        )
        agent = scme_tf.CuriousAgent(agent, model, pay_bonus=not environment_pays)
        agent.initialize()
    if batch is None:
        replay = TFUniformReplayBuffer(agent.collect_data_spec, 1)
        DynamicStepDriver(env, agent.collect_policy, [replay.add_batch], num_steps=12).run()
        batch = replay.get_next(8, 2)[0]

    def data():
        rows = tf.data.Dataset.from_tensor_slices(batch).repeat()
        return rows.batch(8 // strategy.num_replicas_in_sync, True).map(lambda rows: (rows, ()))

    with tempfile.TemporaryDirectory() as folder:
        Learner(folder, step, agent, data, strategy=strategy).run(2)
    return agent, batch


def check(name, strategy):
    agent, batch = trained(name, strategy)
    alone, _ = trained(name, tf.distribute.get_strategy(), batch)
    assert agent.train_step_counter.numpy() == 2
    ours, expected = (
        [*one.curiosity.state(), *one.agent._q_network.variables] for one in (agent, alone)
    )
    for variable, reference in zip(ours, expected, strict=True):
        first, *others = strategy.experimental_local_results(variable)
        assert len(others) == strategy.num_replicas_in_sync - 1
        np.testing.assert_allclose(first.numpy(), reference.numpy(), rtol=1e-4, atol=1e-5)
        for other in others:
            np.testing.assert_array_equal(other.numpy(), first.numpy())
    losses = strategy.experimental_local_results(strategy.run(agent.loss, (batch,)).loss)
    assert np.isfinite(losses).all()


if __name__ == "__main__":
    [cpu] = tf.config.list_physical_devices("CPU")
    devices = [tf.config.LogicalDeviceConfiguration()] * int(sys.argv[1])
    tf.config.set_logical_device_configuration(cpu, devices)
    mirrored = tf.distribute.MirroredStrategy(tf.config.list_logical_devices("CPU"))
    for name in sys.argv[2:]:
        check(name, mirrored)
        print(name)
    paid, _ = trained("E3B", mirrored, environment_pays=True)
    assert paid.curiosity.scaler.moments.mean.numpy() > 0
