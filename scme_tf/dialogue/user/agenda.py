"""The simulated user's stack of things to say."""

from ..acts import BYE, DONTCARE, Act, Item

_STATEMENTS = frozenset({"inform", "confirm", "affirm"})


class Agenda(list[Act]):
    """A stack whose top is the last element and whose bottom is always `bye()`."""

    @property
    def has_pending(self) -> bool:
        return len(self) > 1

    def push(self, kind: str, *items: Item) -> None:
        self.append(Act(kind, items))

    def hang_up(self) -> None:
        self[:] = [BYE]

    def purge(self, slot: str) -> None:
        """Deletes every pending statement about `slot`."""
        self[:] = [act for act in self if not (act.type in _STATEMENTS and act.mentions(slot))]

    def raise_inform(self, slot: str) -> bool:
        """Moves the topmost inform about `slot` to the top, if there is one."""
        for at in range(len(self) - 1, 0, -1):
            if self[at].type == "inform" and self[at].mentions(slot):
                self.append(self.pop(at))
                return True
        return False

    def turn_informs_into_questions(self) -> None:
        for at, (kind, items) in enumerate(self):
            if kind == "inform" and items[0][1] != DONTCARE:
                self[at] = Act("confirm", items)
