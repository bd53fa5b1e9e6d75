"""The error channel: turns what the user said into a scored list of what may have been said."""

from bisect import bisect
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from random import Random
from statistics import NormalDist

import numpy as np

from .acts import NAME, NO_SLOT, NULL, Act, Hypotheses, Item
from .domain import Domain
from .neighbours import NeighbourTable
from .settings import Noise

TYPE_SHARE, SLOT_SHARE = 0.2, 0.3  # The remaining confusions are of a value.
QUANTILE_BITS = 12

_TYPES_WITH_VALUE = frozenset({"inform", "confirm", "affirm", "negate", "reqalts"})

Uniform = Callable[[], float]


class ErrorChannel:
    """Confuses and scores acts. `seed` fixes the ties among equally similar words."""

    def __init__(self, domain: Domain, noise: Noise, seed: int):
        self._error_rate = noise.error_rate
        self._correct_lengths = _thresholds(noise.correct_lengths)
        self._error_lengths = _thresholds(noise.error_lengths)
        self._error_positions = _thresholds(noise.error_positions)
        self._correct_scores = _score_quantiles(noise.correct_means, noise.correct_variances)
        self._error_scores = _score_quantiles(noise.error_means, noise.error_variances)

        self._requestable = domain.ontology.requestable
        self._type_slot = domain.ontology.type_item[0]
        self._vocabularies = domain.value_words
        self._types = NeighbourTable(domain.act_words, seed)
        self._slots = NeighbourTable(domain.slot_words, seed, never=NAME)
        self._values = {
            slot: NeighbourTable(domain.value_words[slot], seed)
            for slot in (NAME, *domain.ontology.constraint_slots)
        }

    def transmit(self, act: Act, rng: Random) -> Hypotheses:
        uniform = rng.random
        if uniform() < self._error_rate:
            length = bisect(self._error_lengths, uniform()) + 1
            position = bisect(self._error_positions, uniform())
        else:
            length = bisect(self._correct_lengths, uniform()) + 1
            position = 0
        is_listed = position < length

        heard = [act]
        while len(heard) < length + (not is_listed):
            confusion = self._confuse(act, uniform)
            if confusion in heard or confusion.type == "bye":
                continue
            if len(confusion.items) < 2 or not any(map(confusion.same_as, heard)):
                heard.append(confusion)
        if position:
            del heard[0]
            if is_listed:
                heard.insert(position, act)

        # An error that loses the true act altogether is scored as confidently as no error.
        quantiles = self._error_scores if position and is_listed else self._correct_scores
        scores = [place[rng.getrandbits(QUANTILE_BITS)] for place in quantiles]
        total, rest = sum(scores), sum(scores[length:])
        if NULL in heard:
            scores[heard.index(NULL)] += rest
        else:
            heard.append(NULL)
            scores[length] = rest
        return [(hypothesis, scores[at] / total) for at, hypothesis in enumerate(heard)]

    def _confuse(self, act: Act, uniform: Uniform) -> Act:
        """One confusion, which may turn out to be the act itself."""
        kind, items = act
        choice = uniform() if items and items[0][0] != NO_SLOT else 0.0
        if choice < TYPE_SHARE:
            return self._confuse_type(kind, uniform)
        if choice < TYPE_SHARE + SLOT_SHARE:
            return Act(kind, self._confuse_slots(items, uniform))
        at = int(uniform() * len(items))
        slot, value = items[at]
        if value is None or slot == self._type_slot:
            return act
        table = self._values.get(slot)
        value = table and table.draw(value, uniform()) or self._random_value(slot, uniform)
        return Act(kind, items[:at] + ((slot, value),) + items[at + 1 :])

    def _confuse_type(self, kind: str, uniform: Uniform) -> Act:
        kind = self._types.draw(kind, uniform()) or kind
        if kind != "request" and kind not in _TYPES_WITH_VALUE:
            return Act(kind)
        slot = self._requestable[int(uniform() * len(self._requestable))]
        value = None if kind == "request" else self._random_value(slot, uniform)
        return Act(kind, ((slot, value),))

    def _confuse_slots(self, items: tuple[Item, ...], uniform: Uniform) -> tuple[Item, ...]:
        """Replaces every slot that comes before the `type` item."""
        confused: tuple[Item, ...] = ()
        for slot, value in items:
            if slot == self._type_slot:
                return confused + items[len(confused) :]
            slot = self._slots.draw(slot, uniform()) or slot
            confused += ((slot, value and self._random_value(slot, uniform)),)
        return confused

    def _random_value(self, slot: str, uniform: Uniform) -> str | None:
        if slot not in self._vocabularies:
            return None
        words = self._vocabularies[slot].words
        return words[int(uniform() * len(words))]


def _thresholds(weights: tuple[float, ...]) -> list[float]:
    """Cut points that turn a uniform number into an index drawn in proportion to `weights`."""
    return [partial / sum(weights) for partial in accumulate(weights[:-1])]


@cache
def _score_quantiles(means: tuple[float, ...], variances: tuple[float, ...]) -> list[list[float]]:
    """Evenly spaced quantiles of each place's score: a normal variate, clipped and rounded.

    Picking one is several times faster than drawing the variate, and its distribution function
    is right to 1 part in 8,192.
    """
    count = 2**QUANTILE_BITS
    normal = np.array([NormalDist().inv_cdf((at + 0.5) / count) for at in range(count)])
    scores = np.array(means)[:, None] + np.sqrt(variances)[:, None] * normal
    return scores.clip(0.01, 0.99).round(4).tolist()
