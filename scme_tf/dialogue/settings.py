"""The six benchmark settings: how noisy the channel is, who the user is, whether masks are on."""

from dataclasses import dataclass, replace
from numbers import Integral

MAX_TURNS = 25
TURN_REWARD = -1.0
SUCCESS_REWARD = 20.0

# Each habit is a probability, drawn uniformly from its interval once a dialogue.
Habits = dict[str, tuple[float, float]]

STANDARD_USER: Habits = {
    "greet": (0.3, 0.7),
    "merge_inform": (0.2, 0.7),
    "merge_into_affirm": (0.2, 0.7),
    "relax_constraint": (0.5, 0.8),
    "announce_change": (0.4, 0.6),
    "request_another": (0.2, 0.4),
    "no_after_reqmore": (0.8, 0.9),
    "yes_after_reqmore": (0.2, 0.3),
    "affirm_after_reqmore": (0.01, 0.2),
    "finish_pending": (0.4, 0.6),
    "name_the_venue": (0.01, 0.2),
    "omit_slot": (0.7, 0.9),
    "turn_informs_into_questions": (0.01, 0.2),
    "ask_instead_of_correcting": (0.01, 0.2),
    "ask_spontaneously": (0.01, 0.3),
    "reject_first_offer": (0.01, 0.3),
    "change_goal_at_first_offer": (0.01, 0.3),
    "answer_off_topic": (0.1, 0.4),
    "answer_without_slot": (0.1, 0.4),
    "correct_by_negate": (0.3, 0.5),
    "correct_by_deny": (0.3, 0.5),
    "thank": (0.01, 0.2),
    "acknowledge": (0.01, 0.2),
}

UNFRIENDLY_USER: Habits = STANDARD_USER | {
    "greet": (0.1, 0.4),
    "merge_inform": (0.0, 0.4),
    "merge_into_affirm": (0.0, 0.4),
    "relax_constraint": (0.2, 0.5),
    "announce_change": (0.2, 0.4),
}


@dataclass(frozen=True)
class Noise:
    """Statistics of the n-best list, on turns without and with an error.

    Lengths are weights of 1 to 5 hypotheses, and positions are weights of the true act's place.
    Means and variances are those of the five places' scores and of a sixth, for "anything else".
    """

    error_rate: float
    correct_lengths: tuple[float, ...]
    error_lengths: tuple[float, ...]
    error_positions: tuple[float, ...]
    correct_means: tuple[float, ...]
    correct_variances: tuple[float, ...]
    error_means: tuple[float, ...]
    error_variances: tuple[float, ...]


MILD_NOISE = Noise(
    error_rate=0.15,
    correct_lengths=(0.264, 0.215, 0.138, 0.099, 0.08),
    error_lengths=(0.3, 0.068, 0.085, 0.072, 0.079),
    error_positions=(0, 0.179, 0.063, 0.027, 0.017),
    correct_means=(0.871, 0.103, 0.045, 0.032, 0.027, 0.049),
    correct_variances=(0.029, 0.01, 0.002, 0.001, 0, 0.001),
    error_means=(0.757, 0.179, 0.077, 0.048, 0.037, 0.065),
    error_variances=(0.052, 0.014, 0.003, 0.001, 0, 0.002),
)

HEAVY_NOISE = Noise(
    error_rate=0.3,
    correct_lengths=(0.147, 0.43, 0.212, 0.147, 0.048),
    error_lengths=(0.351, 0.388, 0.158, 0.071, 0.02),
    error_positions=(0, 0.116, 0.027, 0.007, 0.002),
    correct_means=(0.905, 0.101, 0.017, 0.008, 0.005, 0.01),
    correct_variances=(0.016, 0.013, 0.002, 0.001, 0, 0.001),
    error_means=(0.871, 0.164, 0.065, 0.043, 0.03, 0.054),
    error_variances=(0.029, 0.02, 0.005, 0.002, 0.001, 0.003),
)


@dataclass(frozen=True)
class Setting:
    noise: Noise | None
    masks: bool
    habits: Habits
    mask_bye: bool = False


SETTINGS = {
    1: Setting(None, masks=True, habits=STANDARD_USER),
    2: Setting(None, masks=False, habits=STANDARD_USER),
    3: Setting(MILD_NOISE, masks=True, habits=STANDARD_USER),
    4: Setting(MILD_NOISE, masks=False, habits=STANDARD_USER),
    5: Setting(MILD_NOISE, masks=True, habits=UNFRIENDLY_USER),
    6: Setting(HEAVY_NOISE, masks=True, habits=STANDARD_USER),
}


def get_setting(number: int, mask_bye: bool = False) -> Setting:
    if isinstance(number, bool) or not isinstance(number, Integral) or number not in SETTINGS:
        raise ValueError(f"Unknown dialogue setting {number!r}; choose a number from 1 to 6.")
    if mask_bye not in (True, False):
        raise ValueError(f"mask_bye must be True or False, not {mask_bye!r}.")
    return replace(SETTINGS[number], mask_bye=mask_bye)
