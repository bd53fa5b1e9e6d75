"""The system's side of a dialogue, less the policy: observations out, summary actions in."""

import operator
from random import Random
from typing import Any

import numpy as np

from . import informs
from .acts import BYE, HELLO, NAME, REQMORE, Act, Hypotheses
from .domain import Domain
from .tracker import Tracker

ENOUGH_ACCEPTED = 4  # With this many accepted slots the system may make an offer regardless.

_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)

Observation = dict[str, np.ndarray]


class System:
    """Tracks one dialogue, masks the summary actions, and turns them into full acts."""

    def __init__(self, domain: Domain, masks: bool, mask_bye: bool, rng: Random):
        self.tracker = Tracker(domain)
        self.last_act = HELLO
        self._actions = domain.layout.actions
        self._masks = masks
        self._mask_bye = mask_bye
        self._rng = rng
        self._beliefs = [self.tracker.beliefs[slot] for slot in domain.ontology.constraint_slots]
        self._owes_alternative = False
        self._mask = b""

    def hear(self, hypotheses: Hypotheses) -> None:
        """Takes in the user's answer to the last act."""
        tracker = self.tracker
        tracker.update(self.last_act, hypotheses)
        if tracker.mode == "byalternatives" and not tracker.is_polite:
            self._owes_alternative = True
        self._mask = self._strict_mask() if self._masks else self._open_mask()

    def observe(self) -> Observation:
        return {
            "state": np.frombuffer(self.tracker.state[:], _FLOAT32),
            "mask": np.frombuffer(bytearray(self._mask), _INT8),
        }

    def convert(self, action: Any) -> Act:
        """The act for a summary action. A masked action only repeats the last act."""
        try:
            index = operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < len(self._actions):
            last = len(self._actions) - 1
            raise ValueError(f"The action must be an integer from 0 to {last}, not {action!r}.")
        if not self._mask[index]:
            return self.last_act
        kind, slot = self._actions[index]
        tracker = self.tracker
        if slot:
            return ask(tracker, kind, slot)
        if kind == "inform":
            return informs.offer(tracker, sorted(tracker.accepted), self._rng, tracker.last_venue)
        if kind == "inform_byname":
            return informs.answer_by_name(tracker, self._rng)
        if kind == "inform_alternatives":
            self._owes_alternative = False
            return informs.offer_alternative(tracker, self._rng)
        return BYE if kind == "bye" else REQMORE

    def say(self, act: Act) -> Act:
        """Commits to an act and returns it. A clearly heard goodbye is always answered in kind."""
        self.last_act = BYE if self.tracker.discourse_acts.get("bye", 0.0) > 0.8 else act
        return self.last_act

    def _strict_mask(self) -> bytes:
        tracker = self.tracker
        mode, has_venue = tracker.mode, tracker.last_venue is not None
        is_narrow = len(tracker.accepted) >= ENOUGH_ACCEPTED or not tracker.discriminable
        mask = b""
        for belief in self._beliefs:  # Request always, confirm one value, select between two.
            values = len(belief.masses)
            mask += b"\1\1\1" if values > 1 else b"\1\1\0" if values else b"\1\0\0"
        return mask + bytes(
            (
                mode == "byconstraints" and is_narrow,  # inform
                mode == "byname" and (has_venue or tracker.beliefs[NAME].best() is not None),
                self._owes_alternative and has_venue,  # inform_alternatives
                mode == "finished",  # bye
                False,  # repeat
                has_venue,  # reqmore
                False,  # restart
            )
        )

    def _open_mask(self) -> bytes:
        bye = not self._mask_bye or self.tracker.mode == "finished"
        return b"\1\1\1" * len(self._beliefs) + bytes((1, 1, 1, bye, 0, 1, 0))


def ask(tracker: Tracker, kind: str, slot: str) -> Act:
    """A request for `slot`, a confirm of its first value, or a select between its first two."""
    if kind == "request":
        return Act(kind, ((slot, None),))
    belief = tracker.beliefs[slot]
    if kind == "confirm":
        return Act(kind, ((slot, belief.first),))
    return Act(kind, ((slot, belief.first), (slot, belief.second()[0])))
