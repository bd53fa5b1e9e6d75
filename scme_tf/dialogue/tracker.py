"""The focus belief tracker (Henderson et al. 2014), and the state vector that it maintains."""

from array import array

from . import evidence
from .acts import NAME, NO_VENUE, Act, Hypotheses, Item
from .belief import SlotBelief
from .domain import Domain
from .layout import MATCH_GROUPS


class Tracker:
    """Everything that the system believes during one dialogue.

    Attributes:
        state: the state vector. Each update rewrites only the entries that change.
        accepted: the values that are believed firmly enough to search by, strongest first.
        discriminable: whether a question could split the matches of the five strongest.
        mode: how the user is searching: `byconstraints`, `byname`, `byalternatives` or `finished`.
        last_venue: the name in the latest offer.
        offered: the rows of every name offered since the system last found nothing.
    """

    def __init__(self, domain: Domain):
        self.domain = domain
        self._layout = layout = domain.layout
        self.state = layout.blank_state[:]
        self.beliefs = {slot: SlotBelief(slot, layout, self.state) for slot in layout.goals}
        self.methods = dict.fromkeys(layout.methods, 0.0) | {"none": 1.0}
        self.discourse_acts: dict[str, float] = {}
        self.requested: dict[str, float] = {}
        self.mode = "byconstraints"
        self.offer_happened = False
        self.last_venue: str | None = None
        self.offered = 0
        self._acceptances: dict[str, tuple[float, Item]] = {}
        self._accept(())

    @property
    def is_polite(self) -> bool:
        acts = self.discourse_acts
        return acts.get("thankyou", 0.0) > 0.5 or acts.get("ack", 0.0) > 0.5

    def update(self, system_act: Act, hypotheses: Hypotheses) -> None:
        """Takes in what was heard in answer to `system_act`."""
        self._note(system_act)
        stated: dict[str, dict[str, float]] = {}
        methods: dict[str, float] = {}
        discourse_acts: dict[str, float] = {}
        for act, score in hypotheses:
            items, asked, method, discourse_act = evidence.read(
                self.domain.ontology, act, system_act
            )
            for slot, value in items:
                if value in self._layout.goals[slot]:
                    scores = stated.setdefault(slot, {})
                    scores[value] = scores.get(value, 0.0) + score
            for slot in asked:
                self._set_requested(slot, min(1.0, self.requested.get(slot, 0.0) + score))
            methods[method] = methods.get(method, 0.0) + score
            discourse_acts[discourse_act] = discourse_acts.get(discourse_act, 0.0) + score
        if stated:
            self._update_goals(stated)
        self._update_methods(methods)
        self._update_discourse_acts(discourse_acts)

    def _note(self, system_act: Act) -> None:
        """Remembers an offer or the lack of one. An offer answers the requests that it covers."""
        venue = system_act.items[0][1] if system_act.type == "inform" else None
        self.offer_happened = venue is not None and venue != NO_VENUE
        self.state[self._layout.offer_happened] = self.offer_happened
        self.state[self._layout.informed_none] = venue == NO_VENUE
        if self.offer_happened:
            self.last_venue = venue
            self.offered |= self.domain.database.rows_with[NAME, venue]
            for slot, _ in system_act.items[1:]:  # A request for the name never fades.
                self._set_requested(slot, 0.0)
        elif venue:
            self.offered = 0

    def _set_requested(self, slot: str, mass: float) -> None:
        self.requested[slot] = self.state[self._layout.requested[slot]] = mass

    def _update_goals(self, stated: dict[str, dict[str, float]]) -> None:
        acceptances = self._acceptances
        for slot, scores in stated.items():
            belief = self.beliefs[slot]
            belief.update(scores)
            mass = belief.first_mass
            is_firm = mass > belief.threshold and mass >= belief.none
            if is_firm and slot in self.domain.ontology.constraint_slots:
                acceptances[slot] = (-mass, (slot, belief.first))
            elif slot in acceptances:
                del acceptances[slot]
        accepted = tuple([item for _, item in sorted(acceptances.values())])
        if accepted != self.accepted:
            self._accept(accepted)

    def _accept(self, accepted: tuple[Item, ...]) -> None:
        """Describes the matches of the strongest accepted value, the strongest two, and so on."""
        self.accepted = accepted
        database = self.domain.database
        flags = []
        for group in range(1, MATCH_GROUPS + 1):
            rows = database.query(accepted[:group])
            count = rows.bit_count()
            self.discriminable = database.is_discriminable(rows, accepted[:group])
            flags += [count == 0, count == 1, 2 <= count <= 4, count > 4, self.discriminable]
        self.state[self._layout.match_flags] = array("f", flags)

    def _update_methods(self, scores: dict[str, float]) -> None:
        # `none` is not scaled like the others: it fades only through normalisation.
        methods, state, positions = self.methods, self.state, self._layout.methods
        keep = scores.get("none", 0.0)
        mode, mode_mass = "byconstraints", 0.0
        for method, mass in methods.items():
            if method != "none":
                mass = methods[method] = keep * mass + scores.get(method, 0.0)
                if mass > mode_mass:
                    mode, mode_mass = method, mass
        total = sum(methods.values())
        for method, mass in methods.items():
            methods[method] = state[positions[method]] = mass / total
        self.mode = "byconstraints" if mode == "finished" and methods[mode] <= 0.5 else mode

    def _update_discourse_acts(self, scores: dict[str, float]) -> None:
        self.discourse_acts = scores
        for label, at in self._layout.discourse_acts.items():
            self.state[at] = scores.get(label, 0.0)
