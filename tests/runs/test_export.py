import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from tf_agents.policies import policy_loader

import scme_tf
from scme_tf import UsageError
from scme_tf.runs.export import input_names

WITH_TENSORFLOW_ALONE = """
import json, sys
for name in ("scme_tf", "tf_agents", "tensorflow_probability", "gymnasium", "gin", "tf_keras"):
    sys.modules[name] = None
import numpy as np, tensorflow as tf
policy, inputs = tf.saved_model.load(sys.argv[1]), np.load(sys.argv[2])
serve = policy.signatures["serving_default"]
print(json.dumps([
    serve(**{key: tf.constant(inputs[key][:size]) for key in inputs})["action"].numpy().tolist()
    for size in (1, 7)
]))
"""


def trained(train, env, agent, *bindings):
    """Returns the folder, the live model, and seven observations from the middle of episodes."""
    quick = ("Evaluation.count = 1", "Evaluation.episodes = 2", "PPO.epochs = 1")
    folder = train(*quick, *bindings, env=env, agent=agent, curiosity="none", steps=1500)
    model = scme_tf.load(folder.path)._with_task.model
    batch = model.environment([model.task() for _ in range(7)], seed=0)
    step = batch.reset()
    for _ in range(2):
        step = batch.step(model.actor(step.observation, model.actor.initial_state(7))[0].numpy())
    return folder, model, step


def named(model, observation):
    return dict(
        zip(
            input_names(model.time_step_spec.observation), tf.nest.flatten(observation), strict=True
        )
    )


@pytest.mark.parametrize(
    ("env", "agent", "names"),
    [
        ("dialogue/env3-Cafes", "dqn", ["mask", "state"]),
        ("toy_tasks:Nested-v0", "dqn", ["counts", "pair_0", "pair_1", "place_XY"]),
        ("toy_tasks:Continuous-v0", "ppo", ["observation"]),
        pytest.param("toy_tasks:Continuous-v0", "sac", ["observation"], marks=pytest.mark.slow),
        ("toy_tasks:Pixels-v0", "a2c", ["observation"]),
    ],
)
def test_every_form_of_the_export_picks_the_live_policys_actions(
    train, tmp_path, env, agent, names
):
    folder, model, step = trained(train, env, agent)
    live = model.action_map(model.actor(step.observation, {})[0].numpy())
    inputs = named(model, step.observation)
    assert list(inputs) == names

    np.savez(tmp_path / "inputs.npz", **inputs)
    line = [sys.executable, "-c", WITH_TENSORFLOW_ALONE, folder.policy, tmp_path / "inputs.npz"]
    one, seven = json.loads(subprocess.run(line, capture_output=True, check=True, env={}).stdout)
    np.testing.assert_allclose(one, live[:1], atol=1e-5)
    np.testing.assert_allclose(seven, live, atol=1e-5)

    scme_tf.load(folder.path).export(tmp_path / "out", "saved_model")
    first = tf.nest.map_structure(lambda x: x[0], step)
    np.testing.assert_allclose(
        policy_loader.load(str(tmp_path / "out")).action(first).action, live[0], atol=1e-5
    )

    scme_tf.load(folder.path).export(tmp_path / "out.tflite", "tflite")
    lite = Interpreter(str(tmp_path / "out.tflite")).get_signature_runner()
    np.testing.assert_allclose(lite(**inputs)["action"], live, atol=1e-4)


def test_any_key_becomes_a_name_that_a_signature_accepts():
    spec = {"Agent Pos": 0, "class": 0, "0": 0, "arm": {"pos": 0}, "arm_pos": 0}
    assert input_names(spec) == ["key_0", "Agent_Pos", "arm_pos", "arm_pos_", "class_"]


@pytest.mark.parametrize("agent", ["a2c", pytest.param("recurrent-ppo", marks=pytest.mark.slow)])
def test_a_recurrent_export_carries_its_state_and_can_sample(train, tmp_path, agent):
    folder, model, step = trained(
        train, "toy_tasks:Recall-v0", agent, "ActorCriticAgent.lstm_size = 4"
    )
    loaded, stock = tf.saved_model.load(str(folder.policy)), policy_loader.load(str(folder.policy))
    seen = tf.constant(step.observation)
    state = loaded.signatures["initial_state"](batch_size=tf.constant(7))
    live_state, stock_state = model.actor.initial_state(7), stock.get_initial_state(1)
    for _ in range(3):
        state = loaded.signatures["serving_default"](observation=seen, **state)
        action, live_state = model.actor(seen, live_state)
        stock_state = stock.action(tf.nest.map_structure(lambda x: x[0], step), stock_state).state
        np.testing.assert_array_equal(state.pop("action"), action)
        np.testing.assert_allclose(state["lstm_c"], live_state["lstm_c"], atol=1e-6)
        np.testing.assert_allclose(stock_state["lstm_c"], live_state["lstm_c"][:1], atol=1e-6)
    samples = [loaded.signatures["sample"](observation=seen, **state)["action"] for _ in range(40)]
    assert set(np.array(samples)[:, 0]) == {0, 1}

    with pytest.raises(UsageError, match="feed-forward"):
        scme_tf.load(folder.path).export(tmp_path / "out.tflite", "tflite")
    with pytest.raises(UsageError, match="not an earlier export"):
        scme_tf.load(folder.path).export(folder.path, "saved_model")
