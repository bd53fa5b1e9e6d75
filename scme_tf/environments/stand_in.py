"""An environment's spaces as plain data, so that a policy can be rebuilt without it."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces


def describe_spaces(env: gymnasium.Env, has_info_mask: bool) -> dict[str, Any]:
    """Fit for JSON."""
    return {
        "observation": _describe(env.observation_space),
        "action": _describe(env.action_space),
        "has_info_mask": has_info_mask,
    }


class StandIn(gymnasium.Env):
    """Has the spaces that `describe_spaces` gave, and nothing happens in it."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.observation_space = _rebuild(description["observation"])
        self.action_space = _rebuild(description["action"])
        self._info = {}
        if description["has_info_mask"]:
            self._info["action_mask"] = _all_legal(self.action_space)

    def reset(self, **_: Any) -> tuple[Any, dict]:
        return _example(self.observation_space), self._info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        return _example(self.observation_space), 0.0, False, False, self._info


def _all_legal(actions: Any) -> Any:
    if isinstance(actions, spaces.Discrete):
        return np.ones(actions.n, np.int8)
    return tuple(np.ones(count, np.int8) for count in actions.nvec.flat)


def _example(space: Any) -> Any:
    """Ones where they fit, so that a mask in it allows every action."""
    match space:
        case spaces.Dict():
            return {key: _example(part) for key, part in space.items()}
        case spaces.Tuple():
            return tuple(map(_example, space))
        case spaces.Box():
            return np.clip(np.ones(space.shape, space.dtype), space.low, space.high)
        case spaces.Text():
            return ""
        case spaces.MultiBinary():
            return np.ones(space.shape, space.dtype)
    return space.start + (space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1


def _plain(values: Any) -> Any:
    """One value if all are the same, and text for infinity, which JSON lacks."""
    array = np.asarray(values)
    array = array.flat[0] if array.min() == array.max() else array
    return (array if np.isfinite(array).all() else array.astype(float).astype(str)).tolist()


def _describe(space: Any) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    match space:
        case spaces.Dict():
            keys = (key.item() if isinstance(key, np.generic) else key for key in space)
            keys = (key if isinstance(key, str | int | float) else str(key) for key in keys)
            return {"kind": "Dict", "keys": [*keys], "parts": [*map(_describe, space.values())]}
        case spaces.Tuple():
            return {"kind": "Tuple", "parts": [*map(_describe, space)]}
        case spaces.Text():
            return {"kind": "Text", "max_length": space.max_length}
        case spaces.Box():
            kind, arrays = "Box", {"low": space.low, "high": space.high}
        case spaces.Discrete():
            kind, arrays = "Discrete", {"n": space.n, "start": space.start}
        case spaces.MultiDiscrete():
            kind, arrays = "MultiDiscrete", {"nvec": space.nvec, "start": space.start}
        case _:
            kind = "MultiBinary"
    plain = {name: _plain(values) for name, values in arrays.items()}
    return {"kind": kind, "shape": [*map(int, space.shape)], "dtype": space.dtype.name, **plain}


def _rebuild(data: dict[str, Any]) -> gymnasium.Space:
    def array(name: str) -> np.ndarray:
        return np.broadcast_to(np.array(data[name], data["dtype"]), data["shape"])

    match data["kind"]:
        case "Dict":
            return spaces.Dict([*zip(data["keys"], map(_rebuild, data["parts"]), strict=True)])
        case "Tuple":
            return spaces.Tuple(map(_rebuild, data["parts"]))
        case "Text":
            return spaces.Text(data["max_length"], min_length=0)
        case "Box":
            return spaces.Box(array("low"), array("high"), dtype=data["dtype"])
        case "Discrete":
            return spaces.Discrete(data["n"], start=data["start"], dtype=data["dtype"])
        case "MultiDiscrete":
            return spaces.MultiDiscrete(array("nvec"), data["dtype"], start=array("start"))
    return spaces.MultiBinary(data["shape"][0] if len(data["shape"]) == 1 else data["shape"])
