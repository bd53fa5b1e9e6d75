"""Starting a new run from another's weights."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from scme_tf.common.errors import require
from scme_tf.environments.observation_units import OFFSET_RATIO, ObservationUnits
from scme_tf.runs import trust
from scme_tf.runs.assembly import Assembly
from scme_tf.runs.folder import RunFolder
from scme_tf.runs.restoring import Restored
from scme_tf.runs.spec import RunSpec
from scme_tf.runs.weights import Weights
from scme_tf.training.model import Model


def _source_of(name: str) -> tuple[RunFolder, bool]:
    """The run that a path names, and whether it names its `best/`."""
    path = Path(name)
    is_best = path.name == "best" and RunFolder(path.parent).config.exists()
    return RunFolder(path.parent if is_best else path), is_best


def in_units_of(source: str, model: Model, assembly: Assembly) -> Model:
    """The model, or one that takes observations in the units that the source's weights expect."""
    folder = _source_of(source)[0]
    folder.format_version()  # Refuses what is no run.
    ours = {units.leaf: units for units in model.units or ()}
    stored = folder.read_task().get("units")
    theirs = {fields["leaf"]: ObservationUnits(**fields) for fields in stored or ()}
    require(
        all(_are_alike(ours[leaf], theirs[leaf]) for leaf in ours.keys() & theirs.keys())
        and all(_is_ordinary((ours | theirs)[leaf]) for leaf in ours.keys() ^ theirs.keys())
        and not (ours and stored is None),
        f"The weights of {source} do not fit this run's: the two tasks' observations differ in "
        "their shape, or far in their size or offset.",
    )
    return assembly.model(stored=folder) if ours or theirs else model


def _is_ordinary(units: ObservationUnits) -> bool:
    """Whether the array would do as it is. A simulator's rounding errors can give it units."""
    return not (units.is_image or np.any(units.origin)) and 1e-3 < np.max(units.unit) < 1e6


def _are_alike(ours: ObservationUnits, theirs: ObservationUnits) -> bool:
    if np.shape(ours.unit) != np.shape(theirs.unit):
        return False
    distance = np.abs(np.subtract(ours.origin, theirs.origin, dtype=float))
    return bool(np.all(distance <= OFFSET_RATIO * np.asarray(theirs.unit)))


def copy_weights(source: str, model: Model, spec: RunSpec) -> None:
    """Copies the policy with its observation statistics and, for the same agent, its critics.

    Args:
        source: A run's folder, or its `best/`.
        model: That of the new run. Its optimisers and its curiosity model stay new.
        spec: The new run's. It supplies what the other's was given in Python.
    """
    folder, is_best = _source_of(source)
    stored = folder.read_spec()
    given = spec.where(lambda name: name in dict(spec.given) and name in stored)
    with trust.no_code_from(folder):
        weights = Weights(folder, is_best, whole=True)
        theirs = Restored(folder, stored | given.as_asked(), weights, with_task=False).model
    shapes = [[tuple(v.shape) for v in m.actor.variables] for m in (theirs, model)]
    differing = [f"{a} there and {b} here" for a, b in zip(*shapes, strict=False) if a != b]
    agents = [s.get("Run.agent_name") for s in (stored, spec)]
    if agents[0] != agents[1]:
        differing.insert(0, "the agent is {} there and {} here".format(*agents))
    require(
        shapes[0] == shapes[1],
        f"The weights of {source} do not fit this run's: "
        f"{'; '.join(differing[:4]) or 'one has more layers'}. Use the same agent and network, on "
        "a task with the same spaces.",
    )
    agent = getattr(model.agent, "agent", model.agent)
    _assign(model.actor.variables, theirs.actor.variables)
    agent.initialize()  # A target network follows.
    ours, others = ([v for v in a.variables if v.dtype.is_floating] for a in (agent, theirs.agent))
    has_critics = weights.is_checkpoint and type(agent) is type(theirs.agent)
    if has_critics and [v.shape for v in ours] == [v.shape for v in others]:
        _assign(ours, others)


def _assign(ours: list[tf.Variable], theirs: list[tf.Variable]) -> None:
    for variable, value in zip(ours, theirs, strict=True):
        variable.assign(tf.cast(value, variable.dtype))
