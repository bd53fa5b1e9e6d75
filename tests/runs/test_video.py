import gymnasium
import imageio.v2 as imageio
import numpy as np
import pytest

import scme_tf
from scme_tf import UsageError
from scme_tf.runs.video import compose

AMBER = (255, 176, 0)


class Blind(gymnasium.Wrapper):
    metadata = {"render_modes": []}


def test_the_trace_rises_with_the_bonus():
    frame = compose(np.zeros((25, 101, 3), np.uint8), [0.0] * 20 + [1.0] * 20, limit=2.0)
    assert frame.shape == (100 + 96, 404, 3)
    rows = [np.flatnonzero((frame[:, x] == AMBER).all(1)).mean() for x in (20, 60)]
    assert rows == pytest.approx([148, 148 - 23], abs=1)


@pytest.mark.parametrize(
    ("method", "name", "height"), [("e3b", "a.mp4", 496), ("none", "a.gif", 400)]
)
def test_a_video_shows_an_episode(train, tmp_path, method, name, height):
    folder = train(
        "Evaluation.episodes = 1", env="CartPole-v1", agent="a2c", curiosity=method, steps=1
    )
    scme_tf.load(folder.path).record_video(tmp_path / name)
    frames = imageio.mimread(tmp_path / name, memtest=False)
    assert len(frames) > 5 and frames[0].shape[:2] == (height, 600)
    assert np.any(frames[0][:400] != frames[-1][:400])

    with pytest.raises(UsageError, match="not a.avi"):
        scme_tf.load(folder.path).record_video("a.avi")
    blind = scme_tf.load(folder.path, settings={"make_task.wrappers": [Blind]})
    with pytest.raises(UsageError, match="draws no pictures"):
        blind.record_video(tmp_path / name)
