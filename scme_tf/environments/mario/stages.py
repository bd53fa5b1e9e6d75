"""The game's 32 stages."""

import re
from typing import NamedTuple

from scme_tf.common.errors import UsageError

# A row for each world. In the game's maps, the flagpole, axe or exit pipe is 7 pixels further on:
# that is how far from the flagpole of 1-1 Mario is when he touches it.
LENGTHS = (
    (3161, 2649, 2425, 2249),
    (3193, 3017, 3593, 2249),
    (3193, 3337, 2409, 2249),
    (3593, 2985, 2345, 2761),
    (3177, 3193, 2425, 2249),
    (2969, 3449, 2665, 2249),
    (2857, 3017, 3593, 3273),
    (6009, 3449, 3417, 4809),
)
WORLDS_WITH_CUT_SCENE = (1, 2, 4, 7)  # The walk into the pipe before level 2 is an area too.


class Stage(NamedTuple):
    """`world`, `level` and the game's internal `area` count from 1. `length` is in pixels."""

    world: int
    level: int
    area: int
    length: int


def stage_named(name: str) -> Stage:
    parts = re.fullmatch(r"([1-8])-([1-4])", str(name))
    if not parts:
        raise UsageError(f"stage must be from '1-1' to '8-4', four to a world, not {name!r}.")
    world, level = int(parts[1]), int(parts[2])
    area = level + (level > 1 and world in WORLDS_WITH_CUT_SCENE)
    return Stage(world, level, area, LENGTHS[world - 1][level - 1])
