"""The format of a run folder's configuration, and the steps up from earlier ones."""

import ast
import re

from scme_tf.environments.names import family_of

FORMAT_VERSION = 4
HEADER = "# scme_tf run folder, format "

# Settings that earlier formats lacked, each with the value that does what those did.
LATER_SETTINGS = {
    "Run.search_by": "None",
    "Evaluation.stop_at_success": "None",
    "SCME.deconvolve": "True",
    "pixel_encoder.centre_rows": "False",
    "dqn.weight_decay": "0.0",
    "OffPolicyLoop.trace_decay": "1.0",
}


def version_of(text: str) -> int | None:
    """None for gin text that no run wrote."""
    header = re.match(rf"{HEADER}(\d+)", text)
    return int(header[1]) if header else None


def upgrade(text: str, version: int | None) -> str:
    """The gin text that gives the same run today as `text` gave, but for `retired_settings`."""
    # From format 1, from 2, and so on.
    steps = (_name_marios_grey, _name_the_centring, _name_the_decays_and_drop_the_share)
    for step in steps[version - 1 :] if version else ():
        text = step(text)
    return text


def retired_settings(bindings: dict[str, str], version: int) -> dict[str, str]:
    """What tells an earlier run from one of today's with the same bindings."""
    had_other_rarity = version < 4 and "SCMEPlus.horizon" in bindings
    return {"SCMEPlus.rarity": "'before 0.4.0'"} if had_other_rarity else {}


def _name_marios_grey(text: str) -> str:
    """Format 1 knew one grey and one decoder of frames, and named neither."""
    env = re.search(r"(?m)^Run\.env = '(.*)'$", text)
    if not env or family_of(env[1]) != "mario":
        return text

    def with_grey(line: re.Match) -> str:
        options = {"grey": "luma"} | (ast.literal_eval(line[2]) or {})
        return f"{line[1]}{dict(sorted(options.items()))!r}"

    text = _add("SCME.deconvolve", text, beside="SCME.decoder")
    return re.sub(r"(?m)^(make_task\.options = )(.*)$", with_grey, text)


def _name_the_centring(text: str) -> str:
    return _add("pixel_encoder.centre_rows", text, beside="pixel_encoder.features")


def _name_the_decays_and_drop_the_share(text: str) -> str:
    """scme-plus goes on with today's rarity, which has no `action_share`."""
    text = _add("dqn.weight_decay", text, beside="dqn.discount")
    text = _add("OffPolicyLoop.trace_decay", text, beside="OffPolicyLoop.updates")
    return re.sub(r"(?m)^SCMEPlus\.action_share = .*\n", "", text)


def _add(name: str, text: str, beside: str) -> str:
    """Adds a later setting, if the run used what it belongs to."""
    is_due = f"\n{beside} = " in text and f"\n{name} = " not in text
    return f"{text}\n{name} = {LATER_SETTINGS[name]}\n" if is_due else text
