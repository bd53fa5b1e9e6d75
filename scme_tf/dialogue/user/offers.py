"""How the user reacts to the system's three kinds of inform.

An offer is `inform(name=X, ...)`. A no-match is `inform(name=none, ...)`. A no-more is a no-match
that lists, as `name!=X`, the matches that have all been offered already.
"""

from ..acts import DONTCARE, NAME, NO_VENUE, NOT_NAME, Act, Item
from . import consistency
from .mind import Mind


def react_to_inform(mind: Mind, act: Act) -> None:
    goal = mind.goal
    venue = None if act.items[0][1] == NO_VENUE else act.items[0][1]
    for slot, value in act.items:
        if slot == NAME and value not in (NO_VENUE, goal.requests[NAME]):
            goal.reset_requests()
    if not venue and NAME in goal.constraints:
        goal.constraints.pop(NOT_NAME, None)
    if not consistency.check(mind, act, venue):
        return
    if not venue and not act.mentions(NOT_NAME):
        mind.agenda.push("reqalts", mind.change_goal(act))
    elif mind.has_judged_an_offer or _likes_first_offer(mind, act, venue):
        _accept(mind, act, venue)


def _likes_first_offer(mind: Mind, act: Act, venue: str | None) -> bool:
    """The one chance in a dialogue to turn down something that fits."""
    mind.has_judged_an_offer = True
    choice = mind.chooses_between("reject_first_offer", "change_goal_at_first_offer")
    if choice is None:
        return True
    if choice == "change_goal_at_first_offer":
        slot, value = mind.change_goal(act)
        if mind.chooses("announce_change"):
            mind.agenda.push("reqalts", (slot, value))
            return False
        if value != DONTCARE:
            mind.goal.requests[slot] = None
            mind.agenda.push("reqalts")
            return False
    if venue:
        mind.goal.constrain(NOT_NAME, venue)
    mind.agenda.push("reqalts")
    return False


def _accept(mind: Mind, act: Act, venue: str | None) -> None:
    requests = mind.goal.requests
    for slot, value in act.items:
        if slot in requests:
            requests[slot] = value
    if venue:
        mind.goal.constrain(NAME, venue)
        _follow_up(mind, [])
    else:
        requests[NAME] = _settle(mind, act)
        _follow_up(mind, [(NAME, requests[NAME])])


def _settle(mind: Mind, no_more: Act) -> str:
    """Picks one of the listed venues, and gives up the constraints that the act leaves out."""
    goal = mind.goal
    listed = [value for slot, value in no_more.items if slot == NOT_NAME]
    candidates = list(filter(goal.allows_name, listed))
    if not candidates:
        goal.drop_name_constraints()
    for slot in mind.ontology.constraint_slots:
        if slot in goal.constraints and not no_more.mentions(slot):
            goal.constraints[slot] = DONTCARE
            mind.agenda.purge(slot)
    return mind.rng.choice(candidates or listed)


def _follow_up(mind: Mind, request: list[Item]) -> None:
    """Thanks the system, carries on with the agenda, or extends `request` and makes it."""
    agenda = mind.agenda
    if mind.chooses("turn_informs_into_questions"):
        agenda.turn_informs_into_questions()
    if courtesy := mind.chooses_between("thank", "acknowledge"):
        agenda.push("thankyou" if courtesy == "thank" else "ack")
    elif agenda.has_pending and mind.chooses("finish_pending"):
        return
    elif unanswered := mind.goal.open_requests():
        for slot in unanswered:
            request.append((slot, None))
            if not mind.chooses("request_another"):
                break
        agenda.push("request", *request)
