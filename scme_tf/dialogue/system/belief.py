"""The tracker's belief about the value that the user wants for one slot."""

from array import array

from ..acts import DONTCARE
from ..domain.layout import NONE, RANKS, Layout


class SlotBelief:
    """A sparse distribution over a slot's values, `dontcare` and "nothing said yet".

    It keeps its own part of the state vector up to date. Values are keyed by their codes, and
    equal beliefs rank in that order.

    Attributes:
        masses: the beliefs that are above zero.
        none: the belief that nothing has been said.
        first, first_mass: the most believed value and its belief.
    """

    def __init__(self, layout: Layout, slot: str, state: array | dict[int, float]):
        codes = layout.codes[slot]
        self._labels = labels = layout.code_labels
        self._state = state
        self._none_at = none_at = codes[NONE]
        self._start = self._first_at = none_at + 2 - len(codes)
        self.masses: dict[int, float] = {}
        self.none = 1.0
        self.first = labels[self._start]
        self.first_mass = 0.0

    def update(self, scores: list[tuple[int, float]], total: float) -> None:
        """The focus rule: old beliefs shrink by the `total` score of what was just heard."""
        masses, state = self.masses, self._state
        keep = 1.0 - total if total < 1.0 else 0.0
        for at in masses:
            masses[at] = state[at] = masses[at] * keep
        if not keep:
            masses.clear()
        self.none = state[self._none_at] = self.none * keep

        # Shrinking keeps the order, so only a value that was just heard can take the lead.
        self.first_mass *= keep
        for at, mass in scores:
            if at in masses:
                mass += masses[at]
            masses[at] = state[at] = mass
            if mass > self.first_mass or mass == self.first_mass and at < self._first_at:
                self._first_at, self.first_mass, self.first = at, mass, self._labels[at]

    def second(self) -> tuple[str, float]:
        """The runner-up and its belief. There is always one, if only at belief zero."""
        first_at = self._first_at
        best_at, best_mass = self._start + (first_at == self._start), 0.0
        best_at += best_at == self._none_at
        for at, mass in self.masses.items():
            if at != first_at and (mass > best_mass or mass == best_mass and at < best_at):
                best_at, best_mass = at, mass
        return self._labels[best_at], best_mass

    def best(self) -> str | None:
        """The first value, unless it is more likely that nothing has been said."""
        return self.first if self.first_mass >= self.none else None


class RankedBelief(SlotBelief):
    """The same belief. The state vector shows its strongest masses, but not their values."""

    def __init__(self, layout: Layout, slot: str, state: array):
        super().__init__(layout, slot, {})
        self._shown = state
        self._shown_at = tuple(layout.goals[slot].values())
        self._dontcare = layout.codes[slot][DONTCARE]

    def update(self, scores: list[tuple[int, float]], total: float) -> None:
        super().update(scores, total)
        masses = self.masses.copy()
        dontcare = masses.pop(self._dontcare, 0.0)
        ranked = sorted(masses.values(), reverse=True) + [0.0] * len(RANKS)
        shown = (*ranked[: len(RANKS)], self.none, dontcare)
        for at, mass in zip(self._shown_at, shown, strict=True):
            self._shown[at] = mass
