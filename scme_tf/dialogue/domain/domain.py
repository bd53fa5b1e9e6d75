"""A loaded domain. It never changes, so all its users share one copy."""

import hashlib
import json
import math
from functools import cached_property, partial

from ..acts import DONTCARE, USER_ACT_TYPES
from ..memo import Memo
from .database import Database
from .evidence import Reader
from .goals import BenchmarkGoals, GoalSampler, RowGoals
from .layout import Layout
from .matches import summarise_matches
from .neighbours import Vocabulary
from .ontology import Ontology
from .tables.table import Columns

MAX_COMPARED_VALUES = 1000  # A catalogue's slot with more is misheard at random, which is faster.


class Domain:
    """An ontology and its table, with everything that follows from them alone.

    Attributes:
        summary: a few lines for the user on what was read and skipped. It can be empty.
    """

    def __init__(
        self, name: str, ontology: Ontology, columns: Columns, summary: str, benchmark_goals: bool
    ):
        self.name = name
        self.summary = summary
        self._sampler = BenchmarkGoals if benchmark_goals else RowGoals
        self.ontology = ontology
        self.database = Database(columns, ontology.constraint_slots)
        self.layout = Layout(ontology)
        self.reader = Reader(self.layout)
        self.match_summaries = Memo(partial(summarise_matches, self.database))
        # The benchmark never accepts a slot's only value, but catalogues have "yes or empty".
        fewest, most = (2, MAX_COMPARED_VALUES) if ontology.is_catalogue else (1, math.inf)
        self.acceptance_thresholds = {
            slot: 1 / (max(len(ontology.values[slot]), fewest) - 0.1)
            for slot in ontology.constraint_slots
        }
        self.act_words = Vocabulary("acts", USER_ACT_TYPES)
        self.slot_words = Vocabulary("slots", ontology.requestable)
        self.value_words = {
            slot: Vocabulary(f"values/{slot}", (*values, DONTCARE), most)
            for slot, values in ontology.values.items()
        }

    @cached_property
    def goals(self) -> GoalSampler:
        return self._sampler(self.ontology, self.database)

    @cached_property
    def checksum(self) -> str:
        """A SHA-256 of the rules and the items as loaded, wherever and however they are stored."""
        ontology = self.ontology
        content = [
            ontology.is_catalogue,
            ontology.type_item,
            ontology.constraint_slots,
            ontology.requestable,
            ontology.values,
            [self.database.columns[slot] for slot in ontology.requestable],
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()
