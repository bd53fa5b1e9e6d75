"""The benchmark's handcrafted policy. It builds full acts and takes no notice of masks."""

from random import Random

from ..acts import BYE, DONTCARE, NAME, REQMORE, Act
from . import informs
from .system import ENOUGH_ACCEPTED, ask
from .tracker import Tracker

SURE = 0.8


def handcrafted_act(tracker: Tracker, rng: Random) -> Act:
    return (
        _follow_mode(tracker, rng)
        or _ground(tracker)
        or _inform(tracker, rng)
        or _request(tracker)
        or REQMORE
    )


def _follow_mode(tracker: Tracker, rng: Random) -> Act | None:
    if tracker.mode == "byconstraints" and len(tracker.accepted) >= ENOUGH_ACCEPTED:
        return informs.offer(tracker, sorted(tracker.accepted), rng)
    if tracker.mode == "byalternatives":
        return informs.offer_alternative(tracker, rng)
    if tracker.mode == "byname":
        return _answer(tracker, rng)
    if tracker.mode == "finished":
        return BYE
    return REQMORE if tracker.is_polite and tracker.last_venue else None


def _answer(tracker: Tracker, rng: Random) -> Act | None:
    """Answers about the venue that the user has clearly named, or else the last one."""
    belief, first_row = tracker.beliefs[NAME], tracker.domain.database.first_row
    is_named = belief.first_mass >= SURE and belief.first != DONTCARE
    name = belief.first if is_named else tracker.last_venue
    return informs.answer(tracker, first_row[name], rng) if name in first_row else None


def _ground(tracker: Tracker) -> Act | None:
    """Checks the first slot whose value is likely but not sure."""
    for slot in tracker.domain.ontology.constraint_slots:
        belief = tracker.beliefs[slot]
        if 0.3 < belief.first_mass < SURE:
            is_close = belief.first_mass <= 0.6 and belief.first_mass - belief.second()[1] < 0.2
            return ask(tracker, "select" if is_close else "confirm", slot)
    return None


def _inform(tracker: Tracker, rng: Random) -> Act | None:
    """Informs once more questions cannot help. Here it tests ten slots and searches by nine."""
    database, strongest = tracker.domain.database, tracker.accepted[:10]
    indifferent = [slot for slot, value in strongest if value == DONTCARE]
    has_open_slots = len(tracker.accepted) < len(tracker.domain.ontology.constraint_slots)
    if has_open_slots and database.is_discriminable(database.query(strongest), indifferent):
        return None
    if tracker.offer_happened and any(mass > 0.5 for mass in tracker.requested.values()):
        return _answer(tracker, rng)
    return informs.offer(tracker, sorted(tracker.accepted)[:9], rng)


def _request(tracker: Tracker) -> Act | None:
    for slot in tracker.domain.ontology.constraint_slots:
        if tracker.beliefs[slot].first_mass < SURE:
            return ask(tracker, "request", slot)
    return None
