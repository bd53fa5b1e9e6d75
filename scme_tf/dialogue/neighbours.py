"""Which words are misheard as which: each word's nearest others by edit distance."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate

import numpy as np

from .memo import Memo

NEIGHBOURS = 6
SMOOTHING = 0.15
COMPARED_CHARACTERS = 100  # Bounds the cost of one very long value.


class Vocabulary:
    """A word list, and the distances in it. They depend on no seed, so environments share them.

    Attributes:
        nearest: a word's nearest others with their distances, all ties at the cut-off included.
    """

    def __init__(self, label: str, words: Sequence[str]):
        self.label = label
        self.words = words
        self.nearest = Memo(self._find_nearest)

    @cached_property
    def _spelling(self) -> tuple[np.ndarray, np.ndarray]:
        """`[length, words]` padded character codes, and each word's length."""
        words = [word[:COMPARED_CHARACTERS] for word in self.words]
        codes = np.array(words).view(np.uint32).reshape(len(words), -1)
        return np.ascontiguousarray(codes.T), np.array([len(word) for word in words])

    def distances(self, word: str) -> np.ndarray:
        """The Levenshtein distance from `word` to every word, all computed side by side."""
        codes, lengths = self._spelling
        steps = np.arange(len(codes) + 1, dtype=np.int16)[:, None]
        # Costs are kept less their prefix length, which turns insertions into a running minimum.
        costs = np.zeros((len(steps), len(lengths)), np.int16)
        for character in word[:COMPARED_CHARACTERS]:
            replaced = costs[:-1] - (codes == ord(character))
            costs += 1
            np.minimum(costs[1:], replaced, out=costs[1:])
            for shorter, longer in zip(costs, costs[1:], strict=False):
                np.minimum(shorter, longer, out=longer)
        return (costs + steps)[lengths, np.arange(len(lengths))]

    def _find_nearest(self, word: str) -> list[tuple[int, str]]:
        if word not in self.words:
            return []
        distances = self.distances(word)
        rank = min(NEIGHBOURS, len(distances) - 1)  # The word itself has rank 0.
        close = np.flatnonzero(distances <= np.partition(distances, rank)[rank])
        others = (at for at in close if self.words[at] != word)
        return [(max(int(distances[at]), 1), self.words[at]) for at in others]


class NeighbourTable:
    """One run's confusions within a vocabulary, worked out as they are needed.

    Ties at the cut-off follow one random order of the words, fixed by `seed`. The word `never`
    takes up its place among the neighbours, but is not drawn.
    """

    def __init__(self, vocabulary: Vocabulary, seed: int, never: str | None = None):
        self._vocabulary = vocabulary
        self._salt = f"{seed}/{vocabulary.label}/"
        self._never = never
        self._rows = Memo(self._cumulative_row)

    def draw(self, word: str, uniform: float) -> str | None:
        """The neighbour that a number in [0, 1) selects; None if `word` has no neighbours."""
        words, cumulative = self._rows[word]
        return words[bisect(cumulative, uniform)] if words else None

    def probabilities(self, word: str) -> dict[str, float]:
        nearest = sorted(self._vocabulary.nearest[word], key=self._rank)[:NEIGHBOURS]
        closeness = sum(1 / distance for distance, _ in nearest)
        weights = {
            other: 1 / distance / closeness + SMOOTHING
            for distance, other in nearest
            if other != self._never
        }
        total = sum(weights.values())
        return {other: weight / total for other, weight in weights.items()}

    def _rank(self, neighbour: tuple[int, str]) -> tuple[int, bytes]:
        distance, word = neighbour
        return distance, blake2b((self._salt + word).encode(), digest_size=8).digest()

    def _cumulative_row(self, word: str) -> tuple[list[str], list[float]]:
        probabilities = self.probabilities(word)
        return list(probabilities), list(accumulate(probabilities.values()))[:-1]
