"""Optional dependencies."""

import importlib
from typing import Any

from scme_tf.common.errors import UsageError


def import_extra(module: str, extra: str) -> Any:
    """Imports a module that needs an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UsageError(
            f"This needs {error.name}. In the project's folder, run: pip install '.[{extra}]'"
        ) from None
