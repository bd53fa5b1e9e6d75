import numpy as np
import pytest

from scme_tf import UsageError
from scme_tf.tasks import make_task


@pytest.mark.parametrize(
    ("name", "idle", "active", "part"),
    [
        ("MiniGrid-Empty-5x5-v0", 6, 1, "image"),
        ("MountainCarContinuous-v0", np.float32([-0.24]), np.float32([0.26]), "observation"),
    ],
)
def test_the_screen_shows_new_static_only_while_the_agent_idles(name, idle, active, part):
    plain, noisy = make_task(name), make_task(f"noisy-tv/{name}")
    plain.reset(seed=3)
    screens = [noisy.reset(seed=3)[0]["tv"]]
    for action in (idle, idle, active):
        (expected, *outcome), (seen, *same_outcome) = plain.step(action), noisy.step(action)
        assert noisy.observation_space.contains(seen) and outcome == same_outcome
        np.testing.assert_equal(seen[part], expected[part] if part == "image" else expected)
        screens.append(seen["tv"])
    assert [screen.any() for screen in screens] == [False, True, True, False]
    assert (screens[1] != screens[2]).all()


def test_a_second_screen_is_refused():
    with pytest.raises(UsageError, match="already has a part called 'tv'"):
        make_task("noisy-tv/noisy-tv/CartPole-v1")
