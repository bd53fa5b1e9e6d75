"""Brings the configuration of a run folder from an earlier format up to the present one."""

import ast
import re

from scme_tf.environments.names import family_of


def upgrade(text: str, version: int) -> str:
    """The gin text that gives the same run today as `text` gave in that format."""
    return _keep_marios_grey(text) if version < 2 else text


def _keep_marios_grey(text: str) -> str:
    """Format 1 knew one grey, `luma`, and did not name it."""
    env = re.search(r"(?m)^Run\.env = '(.*)'$", text)
    if not env or family_of(env[1]) != "mario":
        return text

    def with_grey(line: re.Match) -> str:
        options = {"grey": "luma"} | (ast.literal_eval(line[2]) or {})
        return f"{line[1]}{dict(sorted(options.items()))!r}"

    return re.sub(r"(?m)^(make_task\.options = )(.*)$", with_grey, text)
