"""`CuriousAgent` in pipelines that are otherwise stock TF-Agents."""

import gymnasium
import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from fakes import FIRST, LAST, MID, Position, rollout
from tf_agents import agents, networks
from tf_agents.agents.ddpg import actor_network, critic_network
from tf_agents.agents.dqn.dqn_agent import DdqnAgent
from tf_agents.agents.random.random_agent import RandomAgent
from tf_agents.drivers.dynamic_step_driver import DynamicStepDriver
from tf_agents.environments import TFPyEnvironment
from tf_agents.networks.actor_distribution_network import ActorDistributionNetwork
from tf_agents.policies import PolicySaver
from tf_agents.policies.random_py_policy import RandomPyPolicy
from tf_agents.policies.random_tf_policy import RandomTFPolicy
from tf_agents.replay_buffers import TFUniformReplayBuffer
from tf_agents.train.learner import Learner
from tf_agents.train.ppo_learner import PPOLearner
from tf_agents.trajectories import trajectory
from tf_agents.utils import common

from scme_tf import E3B, RND, SCME, CuriousAgent, GymnasiumEnvironment, SCMEPlus, UsageError


def stock_agent(kind, env, **options):
    specs = time_step, action = env.time_step_spec(), env.action_spec()
    seen, small = time_step.observation, {"fc_layer_params": [8]}
    has_pixels, joint = seen.shape.rank == 3, {"joint_fc_layer_params": [8]}
    if has_pixels:
        small["conv_layer_params"] = joint["observation_conv_layer_params"] = [(2, 3, 2)]
    options["train_step_counter"] = tf.Variable(0, dtype=tf.int64)

    def sgd():
        return tf.keras.optimizers.legacy.SGD(0.01)

    if kind in ("dqn", "ddqn"):
        network = networks.q_network.QNetwork(seen, action, **small)
        return (agents.DqnAgent if kind == "dqn" else DdqnAgent)(*specs, network, sgd(), **options)
    if kind == "c51":
        network = networks.categorical_q_network.CategoricalQNetwork(seen, action, **small)
        return agents.CategoricalDqnAgent(*specs, network, sgd(), n_step_update=2, **options)
    if kind == "ppo":
        actor, critic = (
            ActorDistributionNetwork(seen, action, **small),
            networks.value_network.ValueNetwork(seen, **small),
        )
        return agents.PPOClipAgent(
            *specs, sgd(), actor, critic, importance_ratio_clipping=0.2, num_epochs=1, **options
        )
    if kind == "reinforce":
        return agents.ReinforceAgent(
            *specs, ActorDistributionNetwork(seen, action, **small), sgd(), **options
        )
    critic = critic_network.CriticNetwork((seen, action), **joint)
    if kind == "sac":
        return agents.SacAgent(
            *specs,
            critic,
            ActorDistributionNetwork(seen, action, **small),
            sgd(),
            sgd(),
            sgd(),
            **options,
        )
    options["td_errors_loss_fn"] = tf.math.squared_difference  # Huber's slope is flat this far out.
    return agents.Td3Agent(
        *specs, actor_network.ActorNetwork(seen, action, **small), critic, sgd(), sgd(), **options
    )


def environment(make, count=2):
    return TFPyEnvironment(GymnasiumEnvironment([make() for _ in range(count)], seed=0))


def curious(kind, method, env, weight=1.0, **options):
    tf.keras.utils.set_random_seed(0)
    inner = stock_agent(kind, env, **options)
    agent = CuriousAgent(inner, method(env.observation_spec(), env.action_spec(), weight=weight))
    agent.initialize()
    return agent


def collect(agent, env, steps=24, policy=None, calls=1):
    replay = TFUniformReplayBuffer(agent.collect_data_spec, env.batch_size)
    driver = DynamicStepDriver(
        env, policy or agent.collect_policy, [replay.add_batch], num_steps=steps
    )
    run = common.function(driver.run)
    for _ in range(calls):
        run()
    return replay


def weights(module):
    return np.concatenate([np.ravel(variable) for variable in module.trainable_variables])


def as_pixels(env):
    return gymnasium.wrappers.TransformObservation(
        env,
        lambda seen: np.resize(np.tanh(np.abs(seen)), (8, 8, 1)).astype(np.float32),
        gymnasium.spaces.Box(0, 1, (8, 8, 1)),
    )


@pytest.mark.parametrize(
    "show",
    [lambda env: env, pytest.param(as_pixels, marks=pytest.mark.slow)],
    ids=["flat", "image"],
)
@pytest.mark.parametrize("kind", ["dqn", "ddqn", "c51", "ppo", "reinforce", "sac", "td3"])
def test_the_bonus_changes_the_update_and_nothing_else_does(kind, show):
    is_continuous = kind in ("sac", "td3")
    env = environment(
        lambda: show(gymnasium.make("Pendulum-v1") if is_continuous else toy_tasks.Corridor())
    )
    paid, unpaid = curious(kind, RND, env), curious(kind, RND, env, weight=0.0)
    tf.keras.utils.set_random_seed(0)
    plain = stock_agent(kind, env)
    plain.initialize()
    replay = collect(paid, env)
    length = paid.train_sequence_length
    batch = replay.get_next(16, length)[0] if length else replay.gather_all()
    model_before = weights(paid.curiosity)
    for agent in (paid, unpaid, plain):
        tf.random.set_seed(1)
        agent.train(batch)
    np.testing.assert_array_equal(weights(unpaid.agent), weights(plain))
    assert np.abs(weights(paid.agent) - weights(plain)).max() > 1e-5
    assert np.any(weights(paid.curiosity) != model_before)
    assert paid.train_step_counter == plain.train_step_counter > 0


class Recorder(RandomAgent):
    def _train(self, experience, weights):
        self.received = [experience]
        return agents.tf_agent.LossInfo(0.0, ())


def test_the_agent_gets_the_fresh_bonus_on_top_of_the_reward_except_across_episodes():
    env = environment(toy_tasks.Corridor)
    inner = Recorder(env.time_step_spec(), env.action_spec())
    model = Position(env.observation_spec(), env.action_spec(), weight=1.0)
    experience = rollout([FIRST, LAST, FIRST, MID], [10, 0, 20, 30], [0, 1, 1, 1])
    CuriousAgent(inner, model).train(experience)
    np.testing.assert_allclose(inner.received[0].reward, [[10 - 1, 0, 20 + 1, 30]], rtol=1e-4)
    assert model.steps == 1


def test_it_trains_on_transitions_too():
    env = environment(toy_tasks.Corridor)
    batch = collect(curious("dqn", Position, env), env).get_next(16, 2)[0]
    as_transition = tf.nest.map_structure(lambda x: x[:, 0], trajectory.to_transition(batch))
    losses = [curious("dqn", Position, env).train(x).loss for x in (batch, as_transition)]
    assert losses[0] == losses[1] != curious("dqn", Position, env, weight=0.0).train(batch).loss


@pytest.mark.parametrize("method", [SCME, E3B])
def test_stock_learner_checkpointer_and_policy_saver(method, tmp_path):
    env = environment(toy_tasks.Corridor)
    agent = curious("dqn", method, env)
    replay = collect(agent, env)
    learner = Learner(
        str(tmp_path), agent.train_step_counter, agent, lambda: replay.as_dataset(8, 2)
    )
    assert np.isfinite(learner.run(iterations=3).loss)
    common.Checkpointer(str(tmp_path / "saved"), agent=agent).save(agent.train_step_counter)

    restored = curious("dqn", method, env)
    common.Checkpointer(
        str(tmp_path / "saved"), agent=restored
    ).initialize_or_restore().assert_existing_objects_matched()
    np.testing.assert_equal(
        [v.numpy() for v in restored.variables], [v.numpy() for v in agent.variables]
    )
    assert restored.train_step_counter == 3

    PolicySaver(agent.collect_policy).save(str(tmp_path / "collect_policy"))
    PolicySaver(agent.policy).save(str(tmp_path / "policy"))
    loaded, step = tf.saved_model.load(str(tmp_path / "policy")), env.reset()
    np.testing.assert_array_equal(loaded.action(step).action, agent.policy.action(step).action)


@pytest.mark.parametrize("method", [Position, E3B, SCMEPlus])
@pytest.mark.slow
def test_the_bonus_reaches_a_minibatched_ppo_learner(method, tmp_path):
    def trained(weight):
        env = environment(toy_tasks.Corridor)
        options = {
            "compute_value_and_advantage_in_train": False,
            "update_normalizers_in_train": False,
        }
        agent = curious("ppo", method, env, weight, **options)
        data = tf.data.Dataset.from_tensors((collect(agent, env).gather_all(), ()))

        def prepared():
            return data.map(lambda sequence, info: (agent.preprocess_sequence(sequence), info))

        folder = str(tmp_path / str(weight))
        PPOLearner(
            folder,
            agent.train_step_counter,
            agent,
            prepared,
            lambda: data,
            1,
            minibatch_size=8,
            shuffle_buffer_size=1,
        ).run()
        return weights(agent.agent)

    assert np.abs(trained(1.0) - trained(0.0)).max() > 1e-4


def test_episodic_novelty_is_kept_between_driver_calls_and_reset_between_episodes():
    env = environment(toy_tasks.Corridor)
    agent = curious("dqn", E3B, env)
    stored = collect(agent, env, steps=2, calls=9).gather_all()
    expected, _ = agent.curiosity.novelty(
        stored.observation, stored.is_first(), agent.curiosity.initial_memory(2)
    )
    novelty = stored.policy_info["novelty"].numpy()
    np.testing.assert_allclose(novelty, expected, rtol=1e-3)
    np.testing.assert_array_equal(novelty[:, :4], novelty[:, 4:8])


def test_made_up_novelty_is_refused_and_a_wrapped_random_policy_is_not():
    env = environment(toy_tasks.Corridor)
    agent = curious("dqn", E3B, env)
    specs = env.time_step_spec(), env.action_spec()
    with pytest.raises(UsageError, match="takes a TFPolicy"):
        agent.for_collecting(RandomPyPolicy(env.pyenv.time_step_spec(), env.pyenv.action_spec()))
    honest = agent.for_collecting(RandomTFPolicy(*specs))
    assert np.isfinite(agent.train(collect(agent, env, policy=honest).get_next(16, 2)[0]).loss)
    inventive = RandomTFPolicy(*specs, info_spec=agent.collect_policy.info_spec)
    with pytest.raises(tf.errors.InvalidArgumentError, match="for_collecting"):
        agent.train(collect(agent, env, policy=inventive).get_next(16, 2)[0])


def test_a_model_built_for_another_task_is_refused():
    env = environment(toy_tasks.Corridor)
    with pytest.raises(UsageError, match="was built for"):
        CuriousAgent(stock_agent("dqn", env), RND(tf.TensorSpec([9]), env.action_spec()))
