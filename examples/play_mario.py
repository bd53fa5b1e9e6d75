"""Plays Mario with an exported policy: python examples/play_mario.py runs/mario/policy"""

import ast
import json
import sys
from pathlib import Path

import tensorflow as tf

from scme_tf.environments.mario import MarioEnv

folder = Path(sys.argv[1])
settings = json.loads((folder / "environment.json").read_text())["settings"]
env = MarioEnv(**ast.literal_eval(settings["make_task.options"]) or {})
policy = tf.saved_model.load(str(folder))

for signature in ("serving_default", "sample"):
    observation, _ = env.reset()
    actions, ended = [], False
    while not ended:
        chosen = policy.signatures[signature](observation=tf.constant(observation[None]))
        actions.append(int(chosen["action"][0]))
        observation, _, ended, _, info = env.step(actions[-1])
    presses = "".join(f"{action:x}" for action in actions)
    print(f"{signature}: distance {info['distance']:.0%}, actions {presses}")
