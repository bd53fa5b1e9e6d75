"""A quicker way to MiniGrid's observation, on which MiniGrid spends most of a step."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from minigrid.core.constants import DIR_TO_VEC, OBJECT_TO_IDX
from minigrid.core.grid import Grid
from minigrid.core.world_object import Wall
from minigrid.minigrid_env import MiniGridEnv

_WALL = Wall()
_EMPTY = (OBJECT_TO_IDX["empty"], 0, 0)


def use_quick_view(env: Any) -> None:
    """Gives the environment the same observations sooner, unless it has a view of its own."""
    names = ("gen_obs", "gen_obs_grid", "get_view_exts")
    if all(getattr(type(env), name, None) is getattr(MiniGridEnv, name) for name in names):
        env.gen_obs = functools.partial(_observe, env)


def _observe(env: Any) -> dict[str, Any]:
    grid, side = env.grid, env.agent_view_size
    look = _window(grid.width, grid.height, side, *env.agent_pos, env.agent_dir)
    cells = list(look([*grid.grid, _WALL]))
    opaque = [at for at, cell in enumerate(cells) if cell is not None and not cell.see_behind()]
    cells[side * (side // 2) + side - 1] = env.carrying
    image = bytearray(3 * side * side)
    for at, place in _visible(side, () if env.see_through_walls else tuple(opaque)):
        image[place] = _EMPTY if cells[at] is None else cells[at].encode()
    view = np.frombuffer(image, np.uint8).reshape(side, side, 3)
    return {"image": view, "direction": env.agent_dir, "mission": env.mission}


@functools.lru_cache(maxsize=2**14)
def _window(width: int, height: int, side: int, x: int, y: int, direction: int) -> Callable:
    """Picks the view's cells, column by column, from the grid's and a wall for those outside."""
    dx, dy = DIR_TO_VEC[direction].tolist()
    offsets = itertools.product(range(-(side // 2), side // 2 + 1), reversed(range(side)))
    points = [
        (x + dx * ahead - dy * right, y + dy * ahead + dx * right) for right, ahead in offsets
    ]
    return operator.itemgetter(
        *(int(j * width + i) if 0 <= i < width and 0 <= j < height else -1 for i, j in points)
    )


@functools.lru_cache(maxsize=2**14)
def _visible(side: int, opaque: tuple[int, ...]) -> list[tuple[int, slice]]:
    """Each cell that MiniGrid's own rule lets the agent see, and its bytes in the image."""
    view = Grid(side, side)
    for at in opaque:
        view.set(*divmod(at, side), _WALL)
    seen = np.flatnonzero(view.process_vis((side // 2, side - 1))).tolist()
    return [(at, slice(3 * at, 3 * at + 3)) for at in seen]
