import copy

import gymnasium
import numpy as np
import pytest
from minigrid.envs import EmptyEnv

from scme_tf.environments.minigrid import CategoricalGrid


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("MiniGrid-DoorKey-5x5-v0", {}),
        ("MiniGrid-DoorKey-6x6-v0", {"agent_view_size": 3}),
        ("MiniGrid-MultiRoom-N2-S4-v0", {"agent_view_size": 9}),
        ("MiniGrid-KeyCorridorS3R2-v0", {}),
        ("MiniGrid-ObstructedMaze-1Dlhb-v0", {}),
        ("MiniGrid-Dynamic-Obstacles-6x6-v0", {}),  # It sees through walls, and things move.
        ("MiniGrid-LavaCrossingS9N1-v0", {}),
        ("BabyAI-GoToLocal-v0", {}),
    ],
)
def test_the_quick_view_is_minigrids_own(name, options):
    stock = gymnasium.make(name, **options)
    ours = CategoricalGrid(gymnasium.make(name, **options))
    assert "gen_obs" in vars(ours.unwrapped)
    steps = [env.reset(seed=1) for env in (stock, ours)]
    ours = copy.deepcopy(ours)  # A copy must look at its own grid.
    for action in np.random.default_rng(0).choice([0, 1, 2, 2, 3, 4, 5], 600):
        np.testing.assert_array_equal(steps[0][0]["image"], steps[1][0]["image"])
        steps = [env.step(action) for env in (stock, ours)]
        assert steps[0][1:4] == steps[1][1:4]
        if any(steps[0][2:4]):
            steps = [env.reset() for env in (stock, ours)]


def test_a_task_with_a_view_of_its_own_keeps_it():
    class Blind(EmptyEnv):
        def gen_obs(self):
            return super().gen_obs() | {"image": np.zeros((7, 7, 3), np.uint8)}

    assert not CategoricalGrid(Blind()).reset()[0]["image"].any()
