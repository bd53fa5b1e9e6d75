"""Optional dependencies."""

import importlib
from typing import Any

from scme_tf.common.errors import MissingPackage

# pip's arguments, and those of `uv sync` in a clone.
_INSTALL = {
    "atari": ("ale-py", "--extra atari"),
    "dask": ("distributed", "--extra dask"),
    "mario": ("gym-super-mario-bros==9.1.0 nes-py==9.0.1", "--extra mario"),
    "minigrid": ("minigrid", "--extra minigrid"),
    "robotics": ("gymnasium-robotics 'mujoco<3.12'", "--extra robotics"),
    "retro": ("--no-deps stable-retro==1.0.1", "--group retro"),
}


def import_extra(module: str, extra: str) -> Any:
    """Imports a module that needs an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        pip, uv = _INSTALL[extra]
        raise MissingPackage(
            f"This needs {error.name}. In a clone, run: .uv/bin/uv sync --inexact {uv}\n"
            f"Elsewhere: pip install {pip}"
        ) from None
