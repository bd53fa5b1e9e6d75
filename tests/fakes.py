"""Curiosity methods and batches whose values can be worked out on paper."""

import numpy as np
import tensorflow as tf
from tf_agents.specs import BoundedTensorSpec
from tf_agents.trajectories import Trajectory

from scme_tf import Curiosity, Transitions

STATE = BoundedTensorSpec([5], tf.float32, 0, 1)
ACTION = BoundedTensorSpec([], tf.int64, 0, 2)
FIRST, MID, LAST = 0, 1, 2


class Position(Curiosity):
    """Its raw bonus is `factor` times the first element of s'. `steps` counts its updates."""

    def __init__(self, *specs, factor=1.0, **common):
        super().__init__(*specs, **common)
        self.factor = factor
        self.guess = tf.Variable(0.0)
        self.steps = tf.Variable(0, trainable=False)

    def observe(self, transitions):
        self.steps.assign_add(1)

    def losses(self, transitions):
        return {"guess": tf.square(self.guess - transitions.next_observations[:, 0])}

    def raw_bonus(self, transitions):
        return self.factor * transitions.next_observations[:, 0]


def random_transitions(batch=6, time=1, seed=0, valid=None):
    generator = np.random.default_rng(seed)
    return Transitions(
        tf.constant(generator.random((batch, time + 1, 5)), tf.float32),
        tf.constant(generator.integers(3, size=(batch, time))),
        tf.constant(np.ones((batch, time), bool) if valid is None else valid),
        tf.constant(generator.random((batch, time)), tf.float32),
    )


def rollout(step_types, rewards, discounts):
    """One `[1, T]` trajectory that observes its own index."""
    count = len(step_types)
    return Trajectory(
        step_type=tf.constant([step_types]),
        observation=tf.reshape(tf.range(count, dtype=tf.float32), [1, count, 1]),
        action=tf.zeros([1, count], tf.int64),
        policy_info=(),
        next_step_type=tf.constant([[*step_types[1:], MID]]),
        reward=tf.constant([rewards], tf.float32),
        discount=tf.constant([discounts], tf.float32),
    )


def set_output(dense, values):
    """Makes a dense layer return `values` whatever it is given."""
    dense.kernel.assign(tf.zeros_like(dense.kernel))
    dense.bias.assign(np.float32(values))


def trained_by(model, term, transitions, parts):
    """Which of the model's named parts get a gradient from one term of its loss."""
    with tf.GradientTape(persistent=True) as tape:
        loss = tf.reduce_sum(model.losses(transitions)[term])
    gradients = {
        name: tape.gradient(loss, getattr(model, name).trainable_variables) for name in parts
    }
    return {name for name in parts if any(g is not None and np.any(g) for g in gradients[name])}


class Count(Curiosity):
    """Has no losses. Pays 1 / (1 + how often s' had the same largest element)."""

    def __init__(self, *specs, **common):
        super().__init__(*specs, **common)
        self.counts = tf.Variable(tf.zeros(self.observations.width), trainable=False)

    def cells(self, transitions):
        states = self.observations.vector(transitions.next_observations)
        return tf.one_hot(tf.argmax(states, 1), self.observations.width)

    def observe(self, transitions):
        valid = tf.cast(transitions.is_valid, tf.float32)[:, None]
        self.counts.assign_add(tf.reduce_sum(valid * self.cells(transitions), 0))

    def raw_bonus(self, transitions):
        return 1 / (1 + tf.reduce_sum(self.cells(transitions) * self.counts, 1))
