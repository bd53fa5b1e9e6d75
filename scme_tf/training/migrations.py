"""The format of a run folder's configuration, and the steps up from earlier ones."""

import ast
import re

from scme_tf.environments.names import family_of

FORMAT_VERSION = 2
HEADER = "# scme_tf run folder, format "

# Settings that format 1 lacked, each with the value that does what format 1 did.
LATER_SETTINGS = {
    "Run.search_by": "None",
    "Evaluation.stop_at_success": "None",
    "SCME.deconvolve": "True",
}


def version_of(text: str) -> int | None:
    """None for gin text that no run wrote."""
    header = re.match(rf"{HEADER}(\d+)", text)
    return int(header[1]) if header else None


def upgrade(text: str, version: int | None) -> str:
    """The gin text that gives the same run today as `text` gave in that format."""
    env = re.search(r"(?m)^Run\.env = '(.*)'$", text)
    if version != 1 or not env or family_of(env[1]) != "mario":
        return text

    def with_grey(line: re.Match) -> str:
        options = {"grey": "luma"} | (ast.literal_eval(line[2]) or {})
        return f"{line[1]}{dict(sorted(options.items()))!r}"

    # Format 1 knew one grey and one decoder of frames, and named neither.
    if "\nSCME.decoder = " in text and "\nSCME.deconvolve = " not in text:
        text += "\nSCME.deconvolve = True\n"
    return re.sub(r"(?m)^(make_task\.options = )(.*)$", with_grey, text)
