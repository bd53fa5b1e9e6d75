"""What the figures of an evaluation mean."""

from scme_tf.training.info_metrics import is_info_metric

SCORES = ("success", "distance", "return")  # More is better.
CUT_OFF = "cut_off"  # The share of test episodes that our own step limit ended. Absent if none.
SHARES = ("success", "distance", CUT_OFF)  # These lie between 0 and 1.
GROWING = ("success", "distance", "length")  # Where episodes were cut off, these are lower bounds.


def cut_off_text(share: float) -> str:
    """Empty if no episode was cut off."""
    return f"{100 * share:.3g}% cut off" if share else ""


def when_absent(metric: str) -> float | None:
    """What an evaluation means by leaving a metric out: 0 for ours, no value for the user's."""
    return None if is_info_metric(metric) else 0.0
