"""The agenda-based simulated user (Schatzmann et al. 2007), with the benchmark's habits."""

from ..acts import (
    AFFIRM,
    DONTCARE,
    NAME,
    NO_SLOT,
    NOT_NAME,
    NULL,
    ONE_ITEM_ACTS,
    REQALTS,
    Act,
    are_same,
)
from . import consistency, offers
from .mind import Mind

_PURGING = frozenset({"inform", "confirm", "affirm", "negate"})
_MERGING = frozenset({"inform", "negate", "affirm", "hello"})


class User(Mind):
    """Hears each system act without noise, updates the agenda, and speaks from its top."""

    _last_heard = NULL

    def respond(self, system_act: Act) -> Act:
        kind = system_act.type
        if kind == self._last_heard.type and are_same(system_act, self._last_heard):
            self.patience -= 1
        self._last_heard = system_act
        if self.patience <= 0:
            self.agenda.hang_up()
        elif kind == "request":
            self._react_to_request(system_act.items[0][0])
        elif kind == "confirm":
            self._react_to_confirm(system_act)
        elif kind == "inform":
            offers.react_to_inform(self, system_act)
        elif kind == "select":
            slot = system_act.items[0][0]
            value = self.goal.constraints.setdefault(slot, DONTCARE)
            self.agenda.append(ONE_ITEM_ACTS["inform", slot, value])
        elif kind == "reqmore":
            self._react_to_reqmore()
        elif self.chooses("greet"):
            self.agenda.push("hello")
        return self._speak(kind)

    def _react_to_request(self, slot: str) -> None:
        goal, agenda = self.goal, self.agenda
        if goal.requests[NAME] and (unanswered := goal.open_requests()):
            agenda.push("request", (NAME, goal.requests[NAME]), (unanswered[0], None))
        elif agenda.raise_inform(slot):
            return
        elif slot in goal.constraints:
            agenda.append(ONE_ITEM_ACTS["inform", slot, goal.constraints[slot]])
        else:
            self._answer_outside_goal(slot)

    def _answer_outside_goal(self, slot: str) -> None:
        choice = self.chooses_between("answer_off_topic", "answer_without_slot")
        if choice == "answer_off_topic":
            self.agenda.push("inform", self.pick_constraint(list(self.goal.constraints.items())))
            return
        self.mark_used(slot, DONTCARE)
        if choice is None:
            self.goal.constraints[slot] = DONTCARE
        self.agenda.push("inform", (NO_SLOT if choice else slot, DONTCARE))

    def _react_to_confirm(self, act: Act) -> None:
        if not consistency.check(self, act):
            return
        slot, value = act.items[0]
        agenda = self.agenda
        if slot not in self.goal.constraints and value != DONTCARE:
            agenda.push("negate", (slot, DONTCARE))
        elif agenda[-1].type == "inform" and self.chooses("merge_into_affirm"):
            agenda.push("affirm", *agenda.pop().items)
        else:
            agenda.append(AFFIRM)

    def _react_to_reqmore(self) -> None:
        goal, agenda = self.goal, self.agenda
        type_item = self.ontology.type_item
        if agenda.has_pending and type_item not in agenda[-1].items:
            if agenda[-1].type == "inform" and self.chooses("affirm_after_reqmore"):
                agenda.push("affirm", *agenda.pop().items)
        elif not (unanswered := goal.open_requests()):
            if self.chooses("no_after_reqmore"):
                agenda.push("negate")
            elif not any(act.type in ("inform", "confirm") for act in agenda):
                agenda.hang_up()
        elif goal.requests[NAME]:
            for slot in unanswered:
                agenda.push("request", (slot, None))
        elif self.chooses("yes_after_reqmore"):
            agenda.append(AFFIRM)
        elif NOT_NAME in goal.constraints:
            agenda.append(REQALTS)  # The user has no way to say `name!=X`.
        else:
            wanted = [item for item in goal.constraints.items() if item[1] != DONTCARE]
            agenda.push("inform", type_item, *wanted)

    def _speak(self, heard: str) -> Act:
        """Pops the top act and embellishes it. `heard` is the type of the system's act."""
        agenda = self.agenda
        act = agenda.pop()
        kind, items = act.type, act.items
        if kind == "request":
            return self._finish_request(act, heard)
        if kind in _PURGING and len(agenda) > 1:
            for slot, _ in items:
                agenda.purge(slot)
        if kind not in _MERGING or heard == "reqmore":
            return act
        is_indifferent = kind == "inform" and items[0][1] == DONTCARE
        if is_indifferent and heard in ("request", "select") and self.chooses("omit_slot"):
            # Even if the system asked about another slot, which then gets the `dontcare`.
            items = ((NO_SLOT, DONTCARE),) + items[1:]
        while agenda[-1].type == "inform" and self.chooses("merge_inform"):
            items += agenda.pop().items
        return act if items is act.items else Act(kind, items)

    def _finish_request(self, act: Act, heard: str) -> Act:
        venue = self.goal.requests[NAME]
        if venue and len(act.items) == 1 and heard != "reqmore" and self.chooses("name_the_venue"):
            act = Act("request", (*act.items, (NAME, venue)))
        # A quirk of the benchmark: a question about a slot called `near` becomes a confirm, and
        # the wanted value lands on the first item, whichever slot that is.
        near = self.goal.constraints.get("near", DONTCARE)
        if near != DONTCARE and act.mentions("near"):
            return Act("confirm", ((act.items[0][0], near), *act.items[1:]))
        return act
