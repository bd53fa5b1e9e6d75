import gymnasium
import numpy as np
import pytest
import tensorflow as tf
from gymnasium import spaces
from tf_agents.specs import BoundedArraySpec
from tf_agents.specs.tensor_spec import from_spec

import scme_tf
from scme_tf.environments.text import BUCKETS, WORDS_SPEC, bag_of_words
from scme_tf.nn.grounding import FILTERS, grounding_for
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


def test_a_word_s_filter_finds_its_code_in_any_cell():
    grounding = grounding_for(from_spec([BoundedArraySpec((2, 2), np.int32, 1, 3), WORDS_SPEC]))
    seen = [tf.constant([[[1, 3], [3, 2]]] * 2), tf.one_hot([0, 1], BUCKETS)]
    grounding(seen)
    kernel = np.zeros((BUCKETS, 3, FILTERS))
    kernel[0, :, 0], kernel[1, :, 0] = (-1, -1, 2), (5, -1, -1)  # They name the codes 3 and 1.
    grounding.filters.kernel.assign(kernel.reshape(BUCKETS, -1))
    np.testing.assert_array_equal(grounding(seen)[:, ::FILTERS], [[0, 2, 2, 0], [5, 0, 0, 0]])


@pytest.mark.parametrize(
    "spec",
    [
        [BoundedArraySpec((2, 2), np.int32, 1, 3), BoundedArraySpec((BUCKETS,), np.int8, 0, 1)],
        [BoundedArraySpec((2, 2), np.float32, 1, 3), WORDS_SPEC],
        [BoundedArraySpec((2, 2), np.int32, 0, 999), WORDS_SPEC],
    ],
)
def test_grounding_needs_text_and_a_grid_of_a_few_codes(spec):
    assert grounding_for(from_spec(spec)) is None


class Pointed(gymnasium.Env):
    """Is the named digit in the grid? A second text says nothing."""

    observation_space = spaces.Dict(
        digit=spaces.Text(9), greeting=spaces.Text(9), grid=spaces.Box(0, 6, (8, 8), np.uint8)
    )
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        digit, grid = self.np_random.integers(1, 7), np.zeros((8, 8), np.uint8)
        grid.flat[self.np_random.choice(64, 3, False)] = 1 + self.np_random.choice(6, 3, False)
        self.answer = digit in grid
        self.seen = {"digit": str(digit), "greeting": "hi", "grid": grid}
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == self.answer), True, False, {}


@pytest.mark.slow
def test_ppo_learns_to_find_what_a_text_names_in_a_grid(tmp_path):
    settings = {"Evaluation.count": 1, "Evaluation.episodes": 200}
    scme_tf.train(Pointed, curiosity="none", steps=40_000, root_dir=tmp_path, settings=settings)
    run = scme_tf.load(tmp_path)
    assert run.evaluation["return"] > 0.95  # Guessing gets 0.5.
    served = tf.saved_model.load(str(tmp_path / "policy")).signatures["serving_default"]
    texts = {"digit": tf.constant(["3", "4"]), "greeting": tf.constant(["hi", "hi"])}
    grids = np.tile(np.diag([0, 1, 0, 2, 0, 3, 0, 0]), (2, 1, 1))
    assert served(grid=tf.constant(grids, tf.uint8), **texts)["action"].numpy().tolist() == [1, 0]


def test_a_mission_is_observed_where_it_matters_except_by_runs_of_format_4():
    def parts(name, options=None):
        env = scme_tf.GymnasiumEnvironment(make_task(name, options=options))
        return set(env.reset().observation)

    assert "mission" in parts("BabyAI-GoToLocal-v0") & parts("MiniGrid-Fetch-5x5-N2-v0")
    assert "mission" in parts(lambda: gymnasium.make("BabyAI-GoToLocal-v0"))
    assert "mission" not in parts("MiniGrid-KeyCorridorS3R1-v0")
    name, _, options = upgrade(RunSpec.of({"Run.env": "BabyAI-GoToLocal-v0"}), 4).task
    assert parts(name, options) == {"image", "direction"}
