"""The error for mistakes that a user can mend, and checks that raise it."""

import math
import numbers
import re
from typing import Any


class UsageError(ValueError):
    """A mistake in the input or configuration. Commands show it without a traceback."""


class MissingPackage(UsageError, ImportError):
    """Something is not installed. The message has the command that installs it."""


def require(condition: Any, message: str) -> None:
    if not condition:
        raise UsageError(message)


def require_counts(minimum: int = 1, /, **values: Any) -> None:
    """Checks that each value is a whole number of at least `minimum`."""
    for name, value in values.items():
        require(
            isinstance(value, numbers.Integral) and int(value) >= minimum,
            f"{name} must be a whole number of at least {minimum}, not {value!r}.",
        )


def require_between(low: float, high: float, /, **values: Any) -> None:
    """Checks that each value is a finite number in `[low, high]`."""
    if high < math.inf:
        limits = f" from {low} to {high}"
    else:
        limits = f" of at least {low}" if low > -math.inf else ""
    for name, value in values.items():
        require(
            isinstance(value, numbers.Real)
            and math.isfinite(value)
            and low <= float(value) <= high,
            f"{name} must be a number{limits}, not {value!r}.",
        )


def require_non_negative(**values: Any) -> None:
    require_between(0, math.inf, **values)


def require_flags(**values: Any) -> None:
    for name, value in values.items():
        require(value in (True, False), f"{name} must be True or False, not {value!r}.")


def short_message(error: BaseException) -> str:
    """An error's text without the call stack that gin appends to it."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return re.split(r"\n  (?:In call to configurable|No values supplied)", str(error))[0]
