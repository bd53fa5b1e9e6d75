"""Where an observation keeps its action mask and its goals."""

from collections.abc import Mapping
from typing import Any

ACHIEVED_GOAL, DESIRED_GOAL = "achieved_goal", "desired_goal"
MASK_KEYS = ("action_mask", "mask")


def mask_key(observation: Any) -> str | None:
    """The top-level key of the mask in an observation, or in its spec."""
    if isinstance(observation, Mapping):
        return next((key for key in MASK_KEYS if key in observation), None)
    return None


def without_mask(observation: Any) -> Any:
    """The state itself: a mask says what may be done, and is no input to a network."""
    key = mask_key(observation)
    if key is None or len(observation) == 1:
        return observation
    return {name: value for name, value in observation.items() if name != key}
