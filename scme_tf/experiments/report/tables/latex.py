"""LaTeX tables, with `booktabs` rules. Cells are LaTeX: `escape` users' text."""

import re
from collections.abc import Sequence

MAX_ROWS = 50  # More would not fit on a page.
_SPELLINGS = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "#$%&_{}"},
        **{letter: f"{{{letter}}}" for letter in "[]*"},  # Or the `\\` before a row takes them.
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "≥": r"$\geq$",
        "–": r"\textendash{}",
        "…": r"\dots{}",
    }
)


def escape(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return re.sub(r"([-,])(?=\1)", r"\1{}", printable.translate(_SPELLINGS))  # No ligatures.


def number(text: str) -> str:
    """As `escape`, with true minus signs."""
    return re.sub(r"(?<!e)-", "$-$", escape(text))


def row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def tabular(note: str, titles: Sequence[str], is_text: Sequence[bool], rows: Sequence[str]) -> str:
    """For `\\input`, so that the float, its caption and its size are the author's."""
    is_long = len(rows) > MAX_ROWS
    kind = "longtable" if is_long else "tabular"
    lines = [
        f"% {note}",
        rf"\begin{{{kind}}}{{{''.join('l' if text else 'r' for text in is_text)}}}",
        r"\toprule",
        row(titles),
        r"\midrule" + r"\endhead" * is_long,
        *rows,
        r"\bottomrule",
        rf"\end{{{kind}}}%",
    ]
    return "\n".join(lines) + "\n"
