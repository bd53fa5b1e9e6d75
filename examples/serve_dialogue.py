"""Serves an exported dialogue policy: scored user acts in, a system act out.

    scme-train --root_dir=runs/cafes
    python examples/serve_dialogue.py runs/cafes/policy

Of this project it uses only the simulator's tracker, and nothing of TF-Agents.
"""

import sys

import tensorflow as tf

from scme_tf.dialogue import DialogueManager

model = tf.saved_model.load(sys.argv[1])  # Keep this reference: it owns the variables.
serve = model.signatures["serving_default"]


def policy(observation):
    batch = {key: tf.constant(value[None]) for key, value in observation.items()}
    return int(serve(**batch)["action"][0])


manager = DialogueManager("Cafes", policy, setting=3)
print("System:", manager.reset())
for heard in (
    [("inform(area=old town, food=maple tarts, pricerange=cheap)", 0.95), ("ack()", 0.03)],
    [("request(name=the copper anchor, phone)", 0.95)],
    [("bye()", 1.0)],
):
    print("User:  ", heard)
    print("System:", manager.respond(heard))
