"""The look that all figures share. Layouts are in inches, as automatic layout draws twice."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.style
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from scme_tf.experiments.report.study import NO_BONUS, Study

_DPI = 130
_STYLE = {
    "text.parse_math": False,  # Names are text, dollar signs and all.
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titley": 1,  # Finding a place for it would measure every axis again.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.fonttype": "none",  # Text can be edited.
    "svg.hashsalt": "scme_tf",  # Or ids are random.
}
_UNDATED: dict[str, dict] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
FORMATS = tuple(_UNDATED)
# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b3fb5", "#8c6d31")
GREY = "#333333"
_DASHES = ("-", "--", "-.", (0, (6, 1, 1, 1, 1, 1)))
LINE_HEIGHT, _LETTER_WIDTH = 0.17, 0.075

Style = dict[str, Any]  # The keywords of a Matplotlib line.


def method_styles(study: Study) -> dict[str, Style]:
    """Each method's colour and dashes, the same in every figure. No bonus is grey."""
    plain = [str(method) for method in study.methods if method.curiosity == NO_BONUS]
    curious = [str(method) for method in study.methods if method.curiosity != NO_BONUS]
    return {
        name: {
            "color": colours[index % len(colours)],
            "linestyle": _DASHES[index // len(colours) % len(_DASHES)],
        }
        for names, colours in ((plain, [GREY]), (curious, COLOURS))
        for index, name in enumerate(names)
    }


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panels(
    title: str, count: int, size: tuple[float, float], left: float, gap: float, right: float
) -> tuple[Figure, list[Axes]]:
    """A row of panels of one size under a title."""
    width = left + count * size[0] + (count - 1) * gap + right
    title = wrap(title, int(width / 0.1))
    bottom, top = 0.5, 0.45 + 0.2 * title.count("\n")
    height = bottom + size[1] + top
    figure = Figure((width, height), _DPI)
    figure.text(0.1 / width, 1 - 0.1 / height, title, va="top", weight="bold", size=10.5)
    lefts = [left + index * (size[0] + gap) for index in range(count)]
    boxes = [(x / width, bottom / height, size[0] / width, size[1] / height) for x in lefts]
    return figure, [figure.add_axes(box) for box in boxes]


def wrap(text: str, letters: int) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, letters, break_on_hyphens=False, max_lines=6, placeholder=" …")


def text_width(labels: Sequence[str]) -> float:
    return _LETTER_WIDTH * max(len(line) for label in labels for line in label.split("\n"))


@house_style()
def render(figure: Figure, kind: str) -> bytes:
    """A file of one of the `FORMATS`. The same figure always gives the same bytes."""
    # A PDF's letters are outlines. Publishers refuse Type 3 fonts, and TrueType triples the time.
    for text in figure.findobj(Text):
        text.set_path_effects([patheffects.Normal()] if kind == "pdf" else [])
    file = io.BytesIO()
    figure.savefig(file, format=kind, metadata=_UNDATED[kind])
    return file.getvalue()
