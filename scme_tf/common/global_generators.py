"""The generators behind `random` and `np.random`, which some tasks draw from."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np


def seed(value: int) -> None:
    random.seed(value)
    np.random.seed(value)


def states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state(legacy=False)


def set_states(saved: tuple[Any, Any]) -> None:
    random.setstate(saved[0])
    np.random.set_state(saved[1])


def have_moved(since: tuple[Any, Any]) -> bool:
    with np.printoptions(threshold=10_000):
        return repr(states()) != repr(since)


@contextlib.contextmanager
def global_generators_seeded(value: int) -> Iterator[None]:
    """What is drawn inside follows the seed, and what is drawn afterwards is as without it."""
    saved = states()
    seed(value)
    try:
        yield
    finally:
        set_states(saved)
