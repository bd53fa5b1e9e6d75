"""The tracker's belief about the value that the user wants for one slot."""

from array import array

from .layout import NONE, Layout


class SlotBelief:
    """A sparse distribution over a slot's values, `dontcare` and "nothing said yet".

    It keeps its own part of the state vector up to date. Values are keyed by their position in
    that vector, and equal beliefs rank in that order.

    Attributes:
        masses: the beliefs that are above zero.
        none: the belief that nothing has been said.
        first, first_mass: the most believed value and its belief.
    """

    __slots__ = ("_first_at", "_labels", "_positions", "_state")
    __slots__ += ("first", "first_mass", "masses", "none", "threshold")  # type: ignore[assignment]

    def __init__(self, slot: str, layout: Layout, state: array):
        self._positions = layout.goals[slot]
        self._labels = layout.labels
        self._state = state
        self.masses: dict[int, float] = {}
        self.none = 1.0
        self.first = next(iter(self._positions))
        self.first_mass = 0.0
        self._first_at = self._positions[self.first]
        self.threshold = 1 / (len(self._positions) - 2 - 0.1)  # Less `NONE` and `dontcare`.

    def update(self, scores: dict[str, float]) -> None:
        """The focus rule: old beliefs shrink by the total score of what was just heard."""
        masses, state, positions = self.masses, self._state, self._positions
        keep = 1.0 - sum(scores.values())
        if keep > 0:
            for at, mass in masses.items():
                masses[at] = state[at] = mass * keep
        else:
            keep = 0.0
            for at in masses:
                state[at] = 0.0
            masses.clear()
        self.none = state[positions[NONE]] = self.none * keep

        # Shrinking keeps the order, so only a value that was just heard can take the lead.
        first_at, first_mass = self._first_at, self.first_mass * keep
        for value, score in scores.items():
            at = positions[value]
            mass = masses[at] = state[at] = masses.get(at, 0.0) + score
            if mass > first_mass or mass == first_mass and at < first_at:
                first_at, first_mass = at, mass
        self._first_at, self.first_mass, self.first = first_at, first_mass, self._labels[first_at]

    def second(self) -> tuple[str, float]:
        """The runner-up and its belief. There is always one, if only at belief zero."""
        others = [(-mass, at) for at, mass in self.masses.items() if at != self._first_at]
        if others:
            negated_mass, at = min(others)
            return self._labels[at], -negated_mass
        return next(value for value in self._positions if value not in (self.first, NONE)), 0.0

    def best(self) -> str | None:
        """The first value, unless it is more likely that nothing has been said."""
        return self.first if self.first_mass >= self.none else None
