"""Plays Mario with an exported policy: python examples/play_mario.py runs/mario/policy"""

import ast
import json
import sys
from pathlib import Path

import tensorflow as tf

from scme_tf.environments.mario import MarioEnv

folder = Path(sys.argv[1])
task = json.loads((folder / "environment.json").read_text())
options = ast.literal_eval(task["settings"]["make_task.options"]) or {}
if "format_version" not in task:  # Exported by release 0.1.0.
    options["grey"] = "luma"
env = MarioEnv(**options)
policy = tf.saved_model.load(str(folder))

for signature in sorted({"serving_default", "sample"} & set(policy.signatures)):
    observation, _ = env.reset()
    actions, ended, state = [], False, {}
    if "initial_state" in policy.signatures:  # It has an LSTM.
        state = policy.signatures["initial_state"](batch_size=tf.constant(1))
    while not ended:
        state = policy.signatures[signature](observation=tf.constant(observation[None]), **state)
        actions.append(int(state.pop("action")[0]))
        observation, _, ended, _, info = env.step(actions[-1])
    presses = "".join(f"{action:x}" for action in actions)
    print(f"{signature}: distance {info['distance']:.0%}, actions {presses}")
