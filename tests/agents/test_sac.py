import math

import gymnasium
import numpy as np
import pytest
import tensorflow as tf
import toy_tasks

import scme_tf
from scme_tf.agents.sac import squashed_log_prob
from scme_tf.nn.features import Features


def test_the_squashed_density_is_the_gaussians_over_the_slope_of_tanh():
    """With σ = 2 and u one σ from the mean at atanh 0.6, the slope is 1 - 0.36."""
    found = squashed_log_prob(*tf.constant([[[math.atanh(0.6)]], [[1.0]], [[math.log(2)]]]))
    assert math.exp(found[0]) == pytest.approx(0.241971 / 2 / 0.64, rel=1e-5)


def test_curiosity_does_not_see_the_desired_goal():
    env = scme_tf.GymnasiumEnvironment(toy_tasks.Reach())
    model = scme_tf.RND(env.observation_spec(), env.action_spec())
    assert (model.observations.width, Features(env.observation_spec()).width) == (2, 3)


def test_sacs_default_bonus_sees_the_achieved_goal_alone(trainer):
    built = trainer(env="toy_tasks:Reach-v0", agent="sac", settings={"sac.hidden": []})
    assert built.model.curiosity.observations.width == 1


def test_a_sample_is_relabelled_with_a_goal_that_its_episode_went_on_to_reach(trainer):
    settings = {"OffPolicyLoop.updates": 0, "OffPolicyLoop.replay_capacity": 200, "sac.hidden": []}
    built = trainer(env="toy_tasks:Reach-v0", agent="sac", curiosity="none", settings=settings)
    loop, episodes = built.loop, {}
    collect = loop._collect
    played = []
    loop._collect = lambda collector: played.append(collect(collector)) or played[-1]
    for _ in range(20):  # Three times round the ring.
        loop.iterate()
    joined = tf.nest.map_structure(lambda *x: np.concatenate([a[:, 1:] for a in x], 1), *played)
    for kinds, seen in zip(
        joined.time_step.step_type, joined.time_step.observation["achieved_goal"], strict=True
    ):
        for episode in np.split(seen[:, 0], np.flatnonzero(kinds == 0)):
            episodes |= {place: episode[time:] for time, place in enumerate(episode) if time}

    kinds, reward, discount, seen = loop.replay.sample(2000, loop._sampling).time_step
    is_real = kinds.numpy()[:, 1] != 0
    place, goal = (seen[key].numpy()[is_real, :, 0] for key in ("achieved_goal", "desired_goal"))
    assert (goal[:, 0] == goal[:, 1]).all()
    arrived = abs(place[:, 1] - goal[:, 1]) < 0.3
    np.testing.assert_array_equal(reward.numpy()[is_real, 1], arrived - 1.0)
    np.testing.assert_array_equal(discount.numpy()[is_real, 1], ~arrived)
    is_future = [g in episodes[p] for p, g in zip(place[:, 1], goal[:, 1], strict=True)]
    is_own = np.isin(goal[:, 1], joined.time_step.observation["desired_goal"])
    assert (is_future | is_own).all() and 0.6 < np.mean(is_future) < 0.83


def test_the_few_episodes_that_moved_the_goal_get_nearly_half_of_the_samples(trainer):
    class Stuck(toy_tasks.Reach):
        """Only one episode in six, whose goal is beyond 40, can move."""

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.goal = np.array([50.0 if self.goal > 16 / 3 else 30.0])
            return self._seen(), {}

        def step(self, action):
            self.time, self.place = self.time + 1, self.place + (self.goal > 40)
            return self._seen(), -1.0, False, self.time == 12, {}

    settings = {"OffPolicyLoop.updates": 0, "sac.hidden": []}
    loop = trainer(env=Stuck, agent="sac", curiosity="none", settings=settings).loop
    for _ in range(65):
        loop.iterate()
    place = loop.replay.sample(2000, loop._sampling).time_step.observation["achieved_goal"]
    assert 0.48 < np.mean(place[:, 1] > 0) < 0.65  # 1/2 (1 - (5/6)¹⁶) + 1/2 · 1/6, or 0.55.


@pytest.mark.slow
def test_it_learns_to_reach_goals(tmp_path):
    settings = {"sac.hidden": [64, 64], "Evaluation.count": 1}
    run = scme_tf.train(
        "toy_tasks:Reach-v0", "sac", steps=8000, root_dir=tmp_path, settings=settings
    )
    assert run.evaluation["success"] >= 0.9


@pytest.mark.slow
def test_a_robot_is_found_by_its_id_and_relabelled(trainer):
    pytest.importorskip("mujoco")
    built = trainer(env="FetchReach-v4", curiosity="none")
    assert built.settings.agent_name == "sac" and built.loop._relabels


def test_relabelled_rewards_are_reshaped_and_set_the_unit_of_all_that_is_stored(trainer):
    class Remote(toy_tasks.Reach):
        """Its goal is out of reach, and it computes rewards only for batches."""

        def step(self, action):
            self.time, self.place = self.time + 1, self.place + action
            return self._seen(), 0.0, False, self.time == 12, {}

        def compute_reward(self, achieved, desired, info):
            return 2.0**20 * (np.linalg.norm(achieved - desired, axis=1) < 0.3)

    costly = [lambda env: gymnasium.wrappers.TransformReward(env, lambda reward: reward - 1)]
    settings = {"OffPolicyLoop.updates": 0, "sac.hidden": [], "make_task.wrappers": costly}
    loop = trainer(env=Remote, agent="sac", curiosity="none", settings=settings).loop
    for _ in range(6):
        loop.iterate()
    steps, unit = loop.replay.sample(1000, loop._sampling).time_step, loop._reward_units.unit
    rewards = steps.reward.numpy()[steps.step_type.numpy()[:, 1] != 0, 1]
    assert unit > 1000 and set(rewards * unit) == {-1, 2**20 - 1}
