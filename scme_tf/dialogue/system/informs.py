"""Builds the system's informs from its beliefs: offers, answers, and "nothing matches"."""

from collections.abc import Sequence
from random import Random

from ..acts import DONTCARE, NAME, NO_VENUE, NOT_AVAILABLE, NOT_NAME, Act, Item
from ..domain.database import row_numbers
from .tracker import Tracker

MAX_ITEMS = 5  # Beside the name.


def offer(tracker: Tracker, accepted: list[Item], rng: Random, prefer: str | None = None) -> Act:
    """Offers the first match of `accepted`, or the venue `prefer` if it is among them."""
    database = tracker.domain.database
    rows = database.query(accepted)
    if not rows:
        return _no_match(accepted)
    preferred = rows & database.rows_with[NAME, prefer] if prefer else 0
    return _offer_first(tracker, preferred or rows, accepted, rng)


def offer_alternative(tracker: Tracker, rng: Random) -> Act:
    """Offers the first match that is new to the user, or says that there are no more."""
    database, accepted = tracker.domain.database, sorted(tracker.accepted)
    rows = database.query(accepted)
    if not rows:
        return _no_match(accepted)
    if new := rows & ~tracker.offered:
        return _offer_first(tracker, new, accepted, rng)
    listed = [(NOT_NAME, database.names[row]) for row in row_numbers(rows)]
    if _is_unconstrained(accepted):
        rng.shuffle(listed)
    return Act("inform", ((NAME, NO_VENUE), *listed, *_limited(accepted, rng)))


def answer_by_name(tracker: Tracker, rng: Random) -> Act:
    """Answers about the venue that the user may have named, however faintly, or the last one."""
    database = tracker.domain.database
    name = tracker.beliefs[NAME].best() or tracker.last_venue or rng.choice(database.names)
    if name == DONTCARE:
        return answer(tracker, rng.randrange(len(database.names)), rng)
    if name not in database.first_row:
        return Act("inform", ((NAME, NO_VENUE), (NAME, name)))
    return answer(tracker, database.first_row[name], rng)


def answer(tracker: Tracker, row: int, rng: Random) -> Act:
    """Gives the requested slots of a row, or a random one if none is requested."""
    requestable, columns = tracker.domain.ontology.requestable, tracker.domain.database.columns
    slots = [slot for slot in requestable if tracker.requested.get(slot, 0.0) > 0.5]
    slots = slots or [rng.choice([slot for slot in requestable if slot != NAME])]
    items = [(slot, columns[slot][row]) for slot in _limited(slots, rng) if slot != NAME]
    return Act("inform", ((NAME, columns[NAME][row]), *items))


def _offer_first(tracker: Tracker, rows: int, accepted: list[Item], rng: Random) -> Act:
    """An offer gives the row's own values, also for slots that the user does not care about."""
    database = tracker.domain.database
    if not _is_unconstrained(accepted):
        row = (rows & -rows).bit_length() - 1
    elif rows == database.all_rows:  # Without a constraint the matches come in random order.
        row = rng.randrange(len(database.names))
    else:
        row = rng.choice(row_numbers(rows))
    items = [(slot, database.columns[slot][row]) for slot, _ in _limited(accepted, rng)]
    known = [item for item in items if item[1] != NOT_AVAILABLE]
    return Act("inform", ((NAME, database.names[row]), *known))


def _no_match(accepted: list[Item]) -> Act:
    return Act("inform", ((NAME, NO_VENUE), *(item for item in accepted if item[1] != DONTCARE)))


def _is_unconstrained(accepted: list[Item]) -> bool:
    return all(value == DONTCARE for _, value in accepted)


def _limited[T](entries: Sequence[T], rng: Random) -> Sequence[T]:
    return rng.sample(entries, MAX_ITEMS) if len(entries) > MAX_ITEMS else entries
