"""One life on one stage: how far it has come, and how it ends."""

from typing import NamedTuple

from scme_tf.environments.mario.game import Status

MILESTONES = 20
MAX_STRIDE = 20  # Pixels in a step. Mario runs 12; a lift or a wall may push him a few more.


class Events(NamedTuple):
    """What happened in one step: `pixels` moved to the right, and new `milestones`."""

    pixels: int
    milestones: int
    won: bool
    lost: bool


class Attempt:
    """Follows the game's status from step to step.

    A position is two bytes, so one read while Mario crosses a page border can be 256 off. Pipes
    and mazes really move him. A jump is therefore believed only once the next step confirms it.
    """

    def __init__(self, start: Status, length: int) -> None:
        self.status = self._start = start
        self.x = self._furthest = start.x
        self._length = length

    @property
    def distance(self) -> float:
        """The furthest point reached on the stage's own map, as a share. 1 only for a win."""
        return self._furthest / self._length

    def advance(self, status: Status) -> Events:
        milestones = self._milestones()
        pixels = self._move_to(status.x)
        if status.won:
            self._furthest = self._length
        elif self.x == status.x and status.map_id == self._start.map_id:
            self._furthest = max(self._furthest, min(self.x, self._length - 1))
        self.status = status
        has_warped = status.world != self._start.world
        lost = not status.won and (status.dead or status.clock == 0 or has_warped)
        return Events(pixels, self._milestones() - milestones, status.won, lost)

    def _move_to(self, x: int) -> int:
        """Returns the pixels that Mario covered himself, which leaves jumps out."""
        for origin in (self.x, self.status.x):
            if abs(x - origin) <= MAX_STRIDE:
                self.x = x
                return x - origin
        return 0

    def _milestones(self) -> int:
        return MILESTONES * self._furthest // self._length
