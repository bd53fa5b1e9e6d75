import gymnasium
import numpy as np
import pytest
import tensorflow as tf
from gymnasium import spaces

import scme_tf
from scme_tf.environments.text import bag_of_words
from scme_tf.runs.migrations import upgrade
from scme_tf.runs.spec import RunSpec
from scme_tf.tasks import make_task

ORDERS = ("Go left, please.", "go right please", "", "nicht rechts – LINKS")


class Told(gymnasium.Env):
    observation_space = spaces.Dict(order=spaces.Text(40), noise=spaces.Box(0, 1, (1,)))
    action_space = spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.wanted = int(self.np_random.integers(4))
        return {"order": ORDERS[self.wanted], "noise": np.zeros(1, np.float32)}, {}

    def step(self, action):
        seen = {"order": "done", "noise": np.zeros(1, np.float32)}
        return seen, float(action == self.wanted), True, False, {}


def test_words_and_their_order_count_but_case_and_punctuation_do_not():
    texts = np.array(["Red  BALL!", "red ball", "ball red", "", "É"], object)
    bags = bag_of_words(texts)
    assert bags.sum(1).tolist() == [3, 3, 3, 0, 1]
    assert (bags[0] == bags[1]).all() and (bags[1] & bags[2]).sum() == 2
    np.testing.assert_array_equal(bag_of_words(tf.constant(texts)), bags)


@pytest.mark.parametrize(
    "pair", [("turn 90", "turn -90"), ("x<3", "x>3"), ("←", "→"), ("दिन", "दान")]
)
def test_signs_symbols_and_marks_count(pair):
    assert np.not_equal(*bag_of_words(np.array(pair, object))).any()


def test_a_policy_follows_orders_and_its_export_takes_them_as_strings(tmp_path):
    settings = {"Evaluation.count": 1, "OnPolicyLoop.rollout_steps": 16}
    scme_tf.train(Told, curiosity="rnd", steps=3000, root_dir=tmp_path / "run", settings=settings)
    run = scme_tf.load(tmp_path / "run")
    assert [run.policy({"order": order, "noise": [0]}) for order in ORDERS] == [0, 1, 2, 3]
    served = tf.saved_model.load(str(run.export(tmp_path / "out")))
    found = served.signatures["serving_default"](order=tf.constant(ORDERS), noise=tf.zeros([4, 1]))
    assert found["action"].numpy().tolist() == [0, 1, 2, 3]
    with pytest.raises(scme_tf.UsageError, match="must be text"):
        run.policy({"order": 3, "noise": [0]})
    with pytest.raises(scme_tf.UsageError, match="TFLite has no built-in operator for .*String"):
        run.export(tmp_path / "out.tflite")


def test_a_mission_is_observed_where_it_matters_except_by_runs_of_format_4():
    def parts(name, options=None):
        env = scme_tf.GymnasiumEnvironment(make_task(name, options=options))
        return set(env.reset().observation)

    assert "mission" in parts("BabyAI-GoToLocal-v0") & parts("MiniGrid-Fetch-5x5-N2-v0")
    assert "mission" in parts(lambda: gymnasium.make("BabyAI-GoToLocal-v0"))
    assert "mission" not in parts("MiniGrid-KeyCorridorS3R1-v0")
    name, _, options = upgrade(RunSpec.of({"Run.env": "BabyAI-GoToLocal-v0"}), 4).task
    assert parts(name, options) == {"image", "direction"}
