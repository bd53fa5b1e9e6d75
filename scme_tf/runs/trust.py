"""A run folder is data. Opening one runs no code that it brought."""

import contextlib
import sys
from collections.abc import Collection, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from scme_tf.common.errors import MissingPackage, require
from scme_tf.runs import gin_table
from scme_tf.runs.folder import RunFolder
from scme_tf.runs.migrations import FORMAT_VERSION
from scme_tf.runs.spec import RunSpec

# The rest of TF-Agents has configurables that load stored graphs, or write files.
_LIBRARY_PARTS = ("tf_agents.networks.", "tf_agents.keras_layers.")


class _NotFrom:
    """A finder that finds nothing, and objects to what the usual one would find in a folder."""

    def __init__(self, folder: Path, trusted: Collection[str]) -> None:
        self._places = {folder.absolute(), folder.resolve()}
        self._trusted = {module.partition(".")[0] for module in (*trusted, "scme_tf")}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        found = (
            None if name.partition(".")[0] in self._trusted else PathFinder.find_spec(name, path)
        )
        if not (found and found.origin) or found.origin.startswith(f"{sys.prefix}/"):
            return
        files = Path(found.origin).absolute(), Path(found.origin).resolve()
        if any(file.is_relative_to(place) for file in files for place in self._places):
            raise MissingPackage(
                f"{found.origin} lies in the run's folder, and no code is run from there. If you "
                "trust it, move it elsewhere."
            )


@contextlib.contextmanager
def no_code_from(folder: RunFolder, trusted: Collection[str] = ()) -> Iterator[None]:
    """Keeps every import out of a run's folder, but for the modules that the user has named."""
    finder: Any = _NotFrom(folder.path, trusted)
    if folder.config.exists():
        sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            sys.meta_path.remove(finder)


def table_for(spec: RunSpec, folder: RunFolder) -> gin_table.GinTable:
    """For training. Only a run that an earlier release began takes settings from its folder."""
    is_earlier = folder.config.exists() and folder.format_version() < FORMAT_VERSION
    return stored_table(spec) if is_earlier else gin_table.GinTable(spec)


def stored_table(spec: RunSpec, skip_missing: bool = False) -> gin_table.GinTable:
    """The table of a spec that a folder had a say in. Nothing in it has been called yet."""
    for module in spec.modules:
        require("__main__" not in module.split("."), f"{module} is a program, and is not imported.")
    table = gin_table.GinTable(spec, skip_missing)
    for name, symbol in spec.symbols():
        home = gin_table.home_of(symbol) or ""
        require(
            name in spec.asked or not gin_table.is_library(home) or home.startswith(_LIBRARY_PARTS),
            f"The stored run binds {name} to {symbol}, and a stored run may not call {home}.",
        )
    return table
