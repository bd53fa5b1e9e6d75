"""Keeping absolute paths out of a report, which is shared and committed."""

import dataclasses
import hashlib
import re

from scme_tf.experiments.report.records import RunRecord

_PATH = re.compile(
    r"""
    (?<=['"]) / [^'"\n]+ (?=['"])               # All of a quoted path. Or, in a sentence:
    | (?: file:// | (?<![\w./…~*<>)\]}-]) ) /   # a slash that continues nothing,
      (?: (?: [^\s/.,:;]+ \ ){0,3} [^\s/]+ /+ )*  # folders, whose names may have spaces,
      [^\s/'"]+                                 # and a last name.
    """,
    re.VERBOSE,
)


def without_paths(run: RunRecord) -> RunRecord:
    """Turns `/home/me/a.csv` into `…/a.csv`.

    In what identifies the run, a digest stands for the folders, so different paths stay different.
    """
    return dataclasses.replace(
        run,
        env=_disguise(run.env),
        agent=_disguise(run.agent),
        curiosity=_disguise(run.curiosity),
        settings={name: _disguise(text) for name, text in run.settings.items()},
        note=_PATH.sub(lambda path: f"…/{_last_name(path[0])}", run.note),
    )


def _disguise(text: str) -> str:
    def short(path: re.Match[str]) -> str:
        digest = hashlib.sha256(path[0].encode(errors="replace")).hexdigest()[:6]
        return f"{digest}…/{_last_name(path[0])}"

    return _PATH.sub(short, text) if "/" in text else text


def _last_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
