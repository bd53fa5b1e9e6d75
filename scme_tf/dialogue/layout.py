"""The names and positions of the state vector's entries and of the summary actions."""

from array import array

from .acts import DONTCARE
from .ontology import Ontology

NONE = "**NONE**"
METHODS = ("none", "byconstraints", "byname", "finished", "byalternatives", "restart")
DISCOURSE_ACTS = ("ack", "hello", "none", "repeat", "silence", "thankyou")
MATCH_GROUPS = 5
MATCH_FLAGS = ("count=0", "count=1", "count=2-4", "count>4", "discriminable")
SLOT_ACTIONS = ("request", "confirm", "select")
GLOBAL_ACTIONS = (
    "inform", "inform_byname", "inform_alternatives", "bye", "repeat", "reqmore", "restart",
)  # fmt: skip


class Layout:
    """Where everything is in a domain's state vector, and how its actions are numbered.

    Attributes:
        labels: the last part of each state name; within the goal block, the value.
        goals: for each informable slot, the position of each value, `NONE` and `dontcare`.
        actions: each action's kind and its slot, which is empty for a global action.
        slot_actions: the first of each constraint slot's three actions.
        labels_offset: the byte at which the methods, and then the discourse acts, start.
        blank_state: the vector before anything has been heard.
    """

    def __init__(self, ontology: Ontology):
        self.state_names: list[str] = []
        self.labels: list[str] = []
        self.goals = {
            slot: self._add(f"goal/{slot}/", (*values, NONE, DONTCARE))
            for slot, values in ontology.values.items()
        }
        self.labels_offset = len(self.labels) * array("f").itemsize
        self._add("method/", METHODS)
        self._add("discourseAct/", DISCOURSE_ACTS)
        self.requested = self._add("requested/", ontology.requestable)
        history = self._add("", ("lastActionInformNone", "offerHappened"))
        self.informed_none, self.offer_happened = history.values()
        self.match_flags = slice(len(self.state_names), None)
        for group in range(1, MATCH_GROUPS + 1):
            self._add(f"inform_info/{group}/", MATCH_FLAGS)

        self.blank_state = array("f", [label == NONE for label in self.labels])
        self.actions = [(kind, slot) for slot in ontology.constraint_slots for kind in SLOT_ACTIONS]
        self.actions += [(kind, "") for kind in GLOBAL_ACTIONS]
        self.slot_actions = {
            slot: at for at, (kind, slot) in enumerate(self.actions) if kind == "request"
        }
        self.action_names = [f"{kind}_{slot}" if slot else kind for kind, slot in self.actions]

    def _add(self, prefix: str, labels: tuple[str, ...]) -> dict[str, int]:
        positions = {label: at for at, label in enumerate(labels, len(self.labels))}
        self.labels += labels
        self.state_names += [prefix + label for label in labels]
        return positions
