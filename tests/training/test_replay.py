import collections

import numpy as np
import pytest
import tensorflow as tf
import toy_tasks
from fakes import FIRST, LAST, MID, set_output
from hypothesis import given, settings
from hypothesis import strategies as st
from tf_agents.trajectories import TimeStep

from scme_tf import GymnasiumEnvironment
from scme_tf.agents.dqn import dqn
from scme_tf.common.randomness import RandomStream
from scme_tf.common.steps import Steps
from scme_tf.training.replay import Replay


def replay_of(
    step_types, capacity, n_steps=1, discount=0.5, rewards=None, discounts=None, chunk=1, **options
):
    """Row t of environment b observes 100 b + t."""
    step_types = np.int32(step_types)
    count, length = step_types.shape
    observation = np.float32(100 * np.arange(count)[:, None] + np.arange(length))[..., None]
    ones = np.ones((count, length), np.float32)
    time_step = TimeStep(step_types, ones * (rewards or 1), ones * (discounts or 1), observation)
    steps = Steps(
        time_step._replace(
            reward=np.float32(time_step.reward), discount=np.float32(time_step.discount)
        ),
        np.zeros((count, length), np.int64),
    )
    spec = tf.nest.map_structure(lambda x: tf.TensorSpec(x.shape[2:], x.dtype), steps)
    replay = Replay(spec, count, capacity, n_steps, discount, **options)
    for start in range(0, length, chunk):
        replay.add(
            tf.nest.map_structure(lambda x, t=start: tf.constant(x[:, t : t + chunk]), steps)
        )
    return replay


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    length=st.integers(3, 20),
    kept=st.integers(4, 9),
    n_steps=st.integers(1, 2),
    chunk=st.integers(1, 4),
)
def test_samples_are_exactly_the_stored_windows(length, kept, n_steps, chunk):
    replay = replay_of(np.full((2, length), MID), 2 * kept, n_steps, chunk=chunk)
    seen = replay.sample(500, RandomStream()).time_step.observation.numpy()[..., 0]
    starts = [100 * b + t for b in range(2) for t in range(max(length - kept, 0), length - n_steps)]
    assert set(map(tuple, seen)) == {tuple(range(start, start + n_steps + 1)) for start in starts}


def test_real_transitions_are_drawn_uniformly_and_reset_pairs_hardly_ever():
    replay = replay_of([[FIRST, MID, MID, LAST, FIRST, MID, LAST]], 7)
    counts = collections.Counter(
        replay.sample(10_000, RandomStream()).time_step.observation[:, 0, 0].numpy()
    )
    assert counts.pop(3) < 25  # (1/6)⁴ of the draws.
    np.testing.assert_allclose(list(counts.values()), [2000] * 5, rtol=0.07)


@pytest.mark.parametrize(
    ("ending", "end_discount", "n_steps", "targets"),
    [
        (LAST, 0, 1, [1 + 0.5 * 8, 2]),
        (LAST, 1, 1, [1 + 0.5 * 8, 2 + 0.5 * 8]),
        (LAST, 0, 3, [1 + 0.5 * 2, 2]),
        (LAST, 1, 3, [1 + 0.5 * 2 + 0.25 * 8, 2 + 0.5 * 8]),
        (MID, 1, 3, [1 + 0.5 * 2 + 0.25 * 8, 2 + 0.5 * 8]),  # Abandoned on a resume.
    ],
)
def test_dqn_bootstraps_at_time_outs_only_and_never_from_the_next_episode(
    ending, end_discount, n_steps, targets
):
    step_types = [[FIRST, MID, ending, FIRST, MID, MID]]
    replay = replay_of(
        step_types, 6, n_steps, 0.5, [0, 1, 2, 0, 1000, 1000], [1, 1, end_discount, 1, 1, 1]
    )
    env = GymnasiumEnvironment(toy_tasks.Corridor())
    agent, _ = dqn(env.time_step_spec(), env.action_spec(), discount=0.5, n_steps=n_steps)
    for network, value in ((agent._q_network, 0), (agent._target_q_network, 8)):
        set_output(network.function.encoder.dense.layers[-1], [value, value])
    experience = replay.sample(100, RandomStream()).as_trajectory()
    errors = agent.train(experience).extra.td_error.numpy()
    for start, target in enumerate(targets):
        assert set(errors[experience.observation[:, 0, 0] == start]) == {target}


def test_with_a_trace_decay_the_targets_are_those_of_a_lambda_return():
    """One, two and three steps have the weights 1 - λ, (1 - λ) λ and λ²."""
    replay = replay_of([[MID] * 4], 4, 3, 0.5, [0, 1, 8, 16], trace_decay=0.75)
    env = GymnasiumEnvironment(toy_tasks.Corridor())
    agent, _ = dqn(env.time_step_spec(), env.action_spec(), discount=0.5, n_steps=3)
    for network, value in ((agent._q_network, 0), (agent._target_q_network, 8)):
        set_output(network.function.encoder.dense.layers[-1], [value, value])
    experience = replay.sample(4000, RandomStream()).as_trajectory()
    targets, counts = np.unique(agent.train(experience).extra.td_error, return_counts=True)
    assert targets.tolist() == [1 + 8 / 2, 1 + 8 / 2 + 8 / 4, 1 + 8 / 2 + 16 / 4 + 8 / 8]
    np.testing.assert_allclose(counts / 4000, [4 / 16, 3 / 16, 9 / 16], atol=0.03)


def test_dqns_target_skips_masked_actions():
    env = GymnasiumEnvironment([toy_tasks.Masked()], seed=0)
    agent, _ = dqn(env.time_step_spec(), env.action_spec(), discount=0.5, n_steps=1, double=False)
    set_output(agent._q_network.function.encoder.dense.layers[-1], [0, 0, 0, 0])
    set_output(agent._target_q_network.function.encoder.dense.layers[-1], [2, 4, 100, 6])
    step = env.reset()
    step.observation["action_mask"][:] = [1, 1, 0, 0]
    steps = Steps.stack(
        [(step, np.int64([0])), (step._replace(step_type=np.int32([MID])), np.int64([0]))]
    )
    assert (
        agent.train(tf.nest.map_structure(tf.constant, steps).as_trajectory()).extra.td_error
        == 0.5 * 4
    )


def test_int32_values_come_back_as_they_were_from_variables_that_a_gpu_can_hold():
    values = tf.constant([[-(2**31), 2**31 - 1]])
    ones = tf.ones([1, 2])
    steps = Steps(TimeStep(tf.constant([[FIRST, MID]]), ones, ones, values), values)
    spec = tf.nest.map_structure(lambda x: tf.TensorSpec([], x.dtype), steps)
    replay = Replay(spec, 1, 4, 1, 0.5)
    replay.add(steps)
    assert tf.int32 not in [variable.dtype for variable in replay.variables]
    sample = replay.sample(1, RandomStream())
    tf.nest.map_structure(tf.debugging.assert_equal, sample, steps)
