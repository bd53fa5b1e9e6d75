"""A sample of what the forward model predicts, for the report's t-SNE picture."""

import math
from pathlib import Path

import numpy as np
import tensorflow as tf

from scme_tf.common.files import atomically
from scme_tf.common.steps import within_episode
from scme_tf.common.tensors import time_slice
from scme_tf.curiosity.base import Curiosity
from scme_tf.curiosity.transitions import Transitions
from scme_tf.training.collector import Collector

SAMPLE_SIZE = 500


def write_latents(curiosity: Curiosity, collector: Collector, path: Path) -> None:
    """Plays on a little and saves `predicted` and `actual` `[N, D]`, and the raw `bonus` `[N]`."""
    if type(curiosity).forecast is Curiosity.forecast:
        return
    length = math.ceil(SAMPLE_SIZE / collector.env.batch_size)
    time_step, action, _ = tf.nest.map_structure(tf.constant, collector.collect(length))
    new = time_slice(time_step, 1)
    memory = curiosity.initial_memory(collector.env.batch_size)
    novelty, _ = curiosity.novelty(new.observation, new.is_first(), memory)
    valid = within_episode(time_step.step_type)
    transitions = Transitions(time_step.observation, time_slice(action, 1), valid, novelty)
    arrays = (*curiosity.forecast(transitions), curiosity.raw_bonus(transitions))  # type: ignore[misc]
    predicted, actual, bonus = (x.numpy()[transitions.is_valid.numpy()] for x in arrays)
    with atomically(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, predicted=predicted, actual=actual, bonus=bonus)
