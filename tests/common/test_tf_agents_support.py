"""Stock TF-Agents under NumPy 2, and the choice of Keras."""

import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf
from tf_agents import specs
from tf_agents.bandits.environments.ranking_environment import RankingPyEnvironment
from tf_agents.environments import ActionDiscretizeWrapper, suite_gym
from tf_agents.networks.categorical_projection_network import CategoricalProjectionNetwork

import scme_tf


def test_a_categorical_projection_has_a_logit_for_each_action():
    network = CategoricalProjectionNetwork(specs.BoundedTensorSpec([], tf.int64, 0, 4))
    assert network(tf.zeros([2, 3]), 1)[0].logits.shape == [2, 5]


@pytest.mark.parametrize("sample", [specs.sample_bounded_spec, specs.array_spec.sample_spec_nest])
@pytest.mark.parametrize(("dtype", "high"), [(np.uint8, 255), (np.int8, 127), (np.uint8, [255, 1])])
def test_sampling_reaches_the_top_of_a_small_integer_type(sample, dtype, high):
    high = np.broadcast_to(high, (50, 2)) if np.ndim(high) else high
    spec = specs.BoundedArraySpec((50, 2), dtype, np.subtract(high, 1), high)
    drawn = sample(spec, np.random.RandomState(0))
    assert drawn.dtype == dtype and set((high - drawn).flat) == {0, 1}


def test_a_sampled_byte_tensor_reaches_255():
    drawn = specs.sample_spec_nest(specs.BoundedTensorSpec([50], tf.uint8, 254, 255))
    assert drawn.dtype == tf.uint8 and set(drawn.numpy()) == {254, 255}


def test_discretised_actions_reach_the_environment():
    env = ActionDiscretizeWrapper(suite_gym.load("Pendulum-v1"), 5)
    env.reset()
    env.step(np.int32(3))
    assert env.gym.unwrapped.last_u == 1.0  # Of -2, -1, 0, 1 and 2.


def test_old_gyms_acrobot_steps():
    env = suite_gym.load("Acrobot-v1")
    env.reset()
    assert env.step(np.int64(0)).reward == -1


def test_the_ranking_bandit_scores_its_items():
    env = RankingPyEnvironment(
        lambda: np.ones(2, np.float32), lambda: np.ones(3, np.float32), 4, 2, np.ones((3, 2))
    )
    env.reset()
    assert env.step(np.array([[0, 1]])).reward["chosen_index"].shape == (1,)


def test_a_keras_3_network_is_refused_with_the_fix():
    class Mine(keras.layers.Layer):
        pass

    for network in (keras.Sequential([keras.layers.Dense(2)]), Mine()):
        with pytest.raises(scme_tf.UsageError, match="Keras 3.*tf_keras"):
            scme_tf.ICM(tf.TensorSpec([2]), tf.TensorSpec([1]), encoder=network)


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env={})


STOCK_NETWORK = """
from tf_agents.networks.actor_distribution_network import ActorDistributionNetwork
from tf_agents.specs import BoundedTensorSpec
import tensorflow as tf
from tensorflow.keras.layers import Dense
network = ActorDistributionNetwork(tf.TensorSpec([2]), BoundedTensorSpec([], tf.int64, 0, 1))
network.create_variables()
kinds = tf.keras.Model, tf.optimizers.Adam, tf.compat.v1.keras.Model, Dense
print(len(network.trainable_weights), {kind.__module__.partition(".")[0] for kind in kinds})
"""


def test_keras_stays_the_users_until_tf_agents_is_imported():
    before = """
import scme_tf.dialogue, tensorflow as tf, tensorflow.keras.layers
tf.optimizers.Adam, tf.compat.v1.keras.Model
print(tf.keras.Model.__module__.partition(".")[0])
"""
    assert python(before + STOCK_NETWORK).stdout == "keras\n6 {'tf_keras'}\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "imports",
    [
        "import scme_tf",
        "import tensorflow; tensorflow.keras.Model; import scme_tf",
        "import os; os.environ['TF_USE_LEGACY_KERAS'] = '1'; import tf_agents, scme_tf",
    ],
)
def test_nobody_needs_to_know_about_legacy_keras(imports):
    assert python(imports + STOCK_NETWORK).stdout == "6 {'tf_keras'}\n"


@pytest.mark.parametrize(
    "use",
    [
        "scme_tf.CuriousAgent",
        "from scme_tf.launchers import train; sys.argv[1:] = ['--root_dir=x']; train.run()",
    ],
)
def test_without_tf_agents_the_error_is_the_install_command(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = python(f"import sys, scme_tf; sys.modules['tf_agents'] = None; {use}")
    assert done.returncode and done.stderr.endswith("pip install --no-deps tf-agents==0.19.0\n")
