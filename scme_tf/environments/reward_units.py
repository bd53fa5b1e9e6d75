"""Rewards of any size, as rewards of a size that agents and bonuses are tuned for."""

import dataclasses
import math
import statistics
from collections.abc import Sequence

# Rewards are ordinary if the largest lies between the first two, and most lie below the third.
LEAST_PEAK, MOST_PEAK, MOST_TYPICAL = 0.05, 200.0, 30.0
OFFSET_RATIO = 10.0  # Rewards that lie this many times their range from 0 have an offset.


@dataclasses.dataclass
class RewardUnits:
    """Turns r into `(r - origin) / unit`, which is r for ordinary rewards.

    Both follow the rewards as they come, since a sparse one shows its size only once it is found.

    Attributes:
        origin: A constant offset. It says how good it is to go on, so it is taken off only while
            all episodes are equally long.
        unit: A power of two.
        low: The lowest reward so far, as `high` is the highest.
        typical: The median size of the first rewards that differed from the origin.
        lengths: Of the episodes so far; two different ones at most.
    """

    origin: float = 0.0
    unit: float = 1.0
    low: float | None = None
    high: float | None = None
    typical: float = 0.0
    lengths: tuple[int, ...] = ()

    def observe(self, rewards: Sequence[float]) -> None:
        low, high = min(rewards), max(rewards)
        was_constant = self.low == self.high
        if self.low is not None and self.high is not None:
            if self.low <= low and high <= self.high:
                return
            low, high = min(low, self.low), max(high, self.high)
        has_offset = 0 < OFFSET_RATIO * (high - low) <= min(abs(low), abs(high))
        if was_constant and has_offset and len(self.lengths) < 2:
            self.origin, self.typical = self.low or statistics.median_low(rewards), 0.0
        sizes = [abs(reward - self.origin) for reward in rewards if reward != self.origin]
        self.typical = self.typical or statistics.median(sizes or [0.0])
        self.high, self.low = high, low
        self._choose_unit()

    def observe_length(self, length: int) -> None:
        """Takes in the length of an episode that has ended."""
        if len(self.lengths) < 2 and length not in self.lengths:
            self.lengths = (*self.lengths, length)
            if len(self.lengths) == 2 and self.origin:
                self.origin, self.typical = 0.0, abs(self.origin)
                self._choose_unit()

    def _choose_unit(self) -> None:
        peak = max(abs((bound or 0.0) - self.origin) for bound in (self.low, self.high))
        if 0 < peak < LEAST_PEAK:
            unit = peak
        else:
            unit = max(self.typical if self.typical > MOST_TYPICAL else 1.0, peak / MOST_PEAK)
        self.unit = 2.0 ** math.ceil(math.log2(unit))
