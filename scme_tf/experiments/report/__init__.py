"""Tables, figures and a page about many runs. Reads run folders without TensorFlow.

    records -> study -> tables/ and figures/ -> page -> publishing

`Report` loads on first use, so that one run's learning curve does not pay for the page.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scme_tf.experiments.report.page import Report

__all__ = ["Report"]


def __getattr__(name: str) -> Any:
    if name != "Report":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from scme_tf.experiments.report.page import Report

    return Report
