"""Finds and loads domains. A loaded domain never changes, so all its users share one copy."""

import math
import os
import warnings
from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path

from ..acts import DONTCARE, NAME, NOT_AVAILABLE, USER_ACT_TYPES
from ..memo import Memo
from .catalogue import read_catalogue, search_slots
from .database import Database
from .evidence import Reader
from .goals import GoalSampler
from .layout import Layout
from .matches import summarise_matches
from .neighbours import Vocabulary
from .ontology import DomainError, Ontology, read_ontology
from .tables import Columns, read_table

BUILT_IN_DOMAINS = ("Cafes", "Hotels", "Cameras")
MAX_COMPARED_VALUES = 1000  # A catalogue's slot with more is misheard at random, which is faster.

_BUILT_IN_FOLDER = Path(__file__).parent / "built_in"
_RULES_SUFFIX = "-rules.json"
_TABLE_SUFFIXES = ("-dbase.db", "-dbase.csv", ".csv")
_CATALOGUE_SUFFIXES = (".csv", ".tsv", ".db", "-dbase.db", "-dbase.csv")

Folder = str | os.PathLike[str] | None


class Domain:
    """An ontology and its table, with everything that follows from them alone."""

    def __init__(self, name: str, ontology: Ontology, columns: Columns):
        self.name = name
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
        return GoalSampler(self.ontology, self.database)


def load_domain(
    name: str, data_dir: Folder = None, search_by: Iterable[str] | None = None
) -> Domain:
    """Loads a domain from `data_dir`, a PyDial checkout or a plain folder, or a built-in one.

    With `search_by`, the columns that users search by, the domain is a catalogue: a table without
    rules. `data_dir` is then that table, or a folder in which it is called `name`.

    Raises:
        DomainError: if there is no such domain, or its files cannot be used.
    """
    if not isinstance(data_dir, str | os.PathLike | None):
        raise DomainError(f"data_dir must be a path, not {data_dir!r}.")
    try:
        if search_by is not None:
            slots, path = search_slots(search_by), _find_catalogue(name, data_dir)
            return _load_catalogue(name, path, slots, _version(path))
        rules = _find_rules(name, data_dir)
        tables = [rules.with_name(name + suffix) for suffix in _TABLE_SUFFIXES]
        table = next(filter(Path.is_file, tables), None)
        if table is None:
            expected = " or ".join(path.name for path in tables)
            raise DomainError(f"{rules} has no table beside it; expected {expected}")
        return _load(name, rules, table, (_version(rules), _version(table)))
    except OSError as error:
        raise DomainError(f"{error.filename}: {error.strerror}") from None


def _find_catalogue(name: str, data_dir: Folder) -> Path:
    if data_dir is None:
        raise DomainError("search_by needs a data_dir: the table, or the folder that holds it.")
    root = Path(data_dir).expanduser()
    if not root.exists():
        raise DomainError(f"{root} does not exist.")
    paths = [root, *(root / f"{name}{suffix}" for suffix in _CATALOGUE_SUFFIXES)]
    if table := next(filter(Path.is_file, paths), None):
        return table
    raise DomainError(f"{root} has no {name}.csv, .tsv or .db. Give the table itself as data_dir.")


def _find_rules(name: str, data_dir: Folder) -> Path:
    folders = [_BUILT_IN_FOLDER]
    if data_dir is not None:
        root = Path(data_dir).expanduser()
        if root.is_file():
            raise DomainError(
                f"{root} is a file. A table needs search_by, its columns to search by."
            )
        if not root.is_dir():
            raise DomainError(f"The data folder {root} does not exist, or is not a folder.")
        folders += filter(Path.is_dir, [root / "ontology" / "ontologies", root])
    available = {
        file.removesuffix(_RULES_SUFFIX): (folder, file)
        for folder in folders
        for file in os.listdir(folder)
        if file.endswith(_RULES_SUFFIX)
    }
    if not isinstance(name, str) or name not in available:
        where = "a data_dir that holds" if data_dir is None else f"{data_dir} to hold"
        raise DomainError(
            f"Unknown domain {name!r}; available: {', '.join(sorted(available))}. "
            f"It needs {where} {name}{_RULES_SUFFIX} and a table, or a table and search_by."
        )
    return Path(*available[name])


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=4)
def _load_catalogue(name: str, table: Path, slots: tuple[str, ...], version: object) -> Domain:
    return Domain(name, *read_catalogue(table, name, slots))


@lru_cache(maxsize=16)
def _load(name: str, rules: Path, table: Path, versions: object) -> Domain:
    """`versions` only keys the cache, so that an edited file is read again."""
    ontology = read_ontology(rules)
    columns = read_table(table, name, ontology.requestable)
    for slot in (NAME, *ontology.constraint_slots):
        cells, listed = dict.fromkeys(columns[slot]), set(ontology.values[slot])
        if listed.isdisjoint(cells):
            raise DomainError(
                f"{table}: the column {slot!r} has none of the values that {rules.name} lists "
                f"for it (it has {columns[slot][0]!r}, the rules {ontology.values[slot][0]!r})"
            )
        if unlisted := [cell for cell in cells if cell not in listed and cell != NOT_AVAILABLE]:
            warnings.warn(
                f"{table}: no user can ask for {slot} {', '.join(map(repr, unlisted[:3]))}"
                f"{', ...' * (len(unlisted) > 3)}, which {rules.name} does not list",
                stacklevel=3,
            )
    return Domain(name, ontology, columns)
