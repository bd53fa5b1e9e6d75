"""A video of one test episode, with the bonus as a trace under the picture."""

import os
from collections.abc import Sequence
from pathlib import Path

import gymnasium
import imageio.v2 as imageio
import numpy as np
from PIL import Image, ImageDraw

from scme_tf.common.errors import require
from scme_tf.common.files import atomically
from scme_tf.common.randomness import RandomStream, derive_seed
from scme_tf.environments.curiosity_wrapper import CuriosityWrapper
from scme_tf.training.evaluation import Evaluation
from scme_tf.training.model import Model

MAX_STEPS = 3_000
MIN_WIDTH = 400
TRACE_HEIGHT = 96
PIXELS_PER_STEP = 2


def compose(picture: np.ndarray, bonuses: Sequence[float] | None, limit: float) -> np.ndarray:
    """Enlarges a small picture, and adds the latest bonuses, from `-limit` to `limit`, below it."""
    require(np.ndim(picture) in (2, 3), "The environment's render returned no picture.")
    image = Image.fromarray(np.asarray(picture, np.uint8)).convert("RGB")
    zoom = -(-MIN_WIDTH // image.width)
    width, top = (side * zoom + side * zoom % 2 for side in image.size)  # H.264 needs even sides.
    frame = Image.new("RGB", (width, top + TRACE_HEIGHT * (bonuses is not None)), "#202020")
    frame.paste(image.resize((width, top), Image.Resampling.NEAREST))
    if bonuses:
        draw, zero = ImageDraw.Draw(frame), top + TRACE_HEIGHT / 2
        shown = bonuses[-width // PIXELS_PER_STEP :]
        heights = zero - np.clip(np.divide(shown, limit), -1, 1) * (TRACE_HEIGHT / 2 - 2)
        draw.line([(0, zero), (width, zero)], "#606060")
        draw.line([(i * PIXELS_PER_STEP, y) for i, y in enumerate(heights)], "#ffb000", 2)
        draw.text((4, top + 2), f"bonus {bonuses[-1]:+.3g}", "white")
    return np.asarray(frame)


def write_video(model: Model, evaluation: Evaluation, task: gymnasium.Env, path: Path) -> None:
    """Plays one test episode. A model with curiosity must leave paying to the environment."""
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")  # Or pygame looks for a sound card, loudly.
    seed = model.seed
    env = model.environment([task], derive_seed(seed, "evaluation"))
    bonuses, limit = None, 1.0
    if model.curiosity:
        env = CuriosityWrapper(env, model.curiosity, train=False)
        bonuses, limit = [0.0], 5 * model.curiosity.weight or 1.0
    random = RandomStream()
    random.reseed(derive_seed(seed, "evaluation actions"))
    act, state = evaluation.acting(model.actor, random), model.actor.initial_state(1)
    rate = task.metadata.get("render_fps", 30)
    timing = (
        {"duration": 1000 / rate, "loop": 0}
        if path.suffix.lower() == ".gif"
        else {"fps": rate, "macro_block_size": 2}
    )
    with atomically(path) as partial, imageio.get_writer(partial, **timing) as writer:
        time_step = env.reset()
        for _ in range(MAX_STEPS):
            writer.append_data(compose(env.render(), bonuses, limit))
            if time_step.is_last()[0]:
                break
            action, state = act(time_step, state)
            time_step = env.step(action)
            if bonuses:
                bonuses.append(float(env.bonus[0]))
