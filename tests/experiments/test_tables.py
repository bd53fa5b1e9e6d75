import csv
import io

import pytest

from scme_tf.experiments.report.statistics import Estimate
from scme_tf.experiments.report.tables.table import Score, Table


def table(columns, *rows, percent=False):
    return Table("name", "Title", "Caption.", columns, rows, percent)


def parsed(table):
    return list(csv.reader(io.StringIO(table.to_csv(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\tx", "\r=1"])
def test_formulas_stay_text_in_csv_and_negative_numbers_stay_numbers(text):
    assert parsed(table([text, "x"], [text, -1.5])) == [[f"'{text}", "x"], [f"'{text}", "-1.5"]]


def test_a_score_becomes_five_csv_columns():
    rows = [["a", Score(Estimate(-2.0, (-3.0, -1.0), 4), True)], ["b", None]]
    assert parsed(table(["Task", "m"], *rows)) == [
        ["Task", "m", "m low", "m high", "m seeds", "m best"],
        ["a", "-2", "-3", "-1", "4", "1"],
        ["b", "", "", "", "", ""],
    ]


def test_markup_stays_text_in_markdown():
    text = table(["a|b"], ["<b>x</b>\n$x$ *y* [z](u) \\"]).to_markdown()
    assert r"| a\|b |" in text
    assert r"| &lt;b&gt;x&lt;/b&gt; \$x\$ \*y\* \[z\](u) \\ |" in text


def test_markup_stays_text_in_latex():
    text = table(["a&b"], ["[x] 5% $y_1$\n\n\\z{} a--b"]).to_latex()
    assert r"a\&b \\" in text
    assert r"{[}x{]} 5\% \$y\_1\$  \textbackslash{}z\{\} a-{}-b \\" in text


def test_latex_marks_the_winner_and_puts_intervals_underneath():
    rows = ["a-b", Score(Estimate(-2.0, (-3.0, -1.0), 4), True)], ["c", None]
    assert table(["Task", "m"], *rows).to_latex().splitlines() == [
        "% Title. Caption.",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"Task & m \\",
        r"\midrule",
        r"a-b & \textbf{$-$2.00} \\[-0.5ex]",
        r" & {\scriptsize $-$3.00 to $-$1.00} \\[0.5ex]",
        r"c & \textendash{} \\",
        r"\bottomrule",
        r"\end{tabular}%",
    ]


def test_markdown_marks_the_winner_and_states_fewer_seeds():
    scores = Estimate(0.9, (0.85, 0.95), 5), Estimate(0.5, (0.4, 0.6), 3), Estimate(0.1, None, 1)
    row = [Score(estimate, estimate is scores[0]) for estimate in scores]
    expected = "| **90.0%** (85.0 to 95.0) | 50.0% (40.0 to 60.0, 3 seeds) | 10.0% (1 seed) |"
    assert expected in table(["a", "b", "c"], row, percent=True).to_markdown()


@pytest.mark.parametrize(
    ("value", "text"), [(12345.6, "12,346"), (-8.126, "-8.13"), (0.00042, "0.00042")]
)
def test_digits_suit_the_size_of_a_score(value, text):
    assert table([]).show(Score(Estimate(value, None, 1)))[0] == text


@pytest.mark.parametrize(
    ("value", "share", "lower_bounds", "shown"),
    [
        (0.5, 0.25, True, ("≥ 0.500", "1 seed, 25% cut off")),
        (0.0, 1.0, True, ("unknown", "100% cut off")),
        (0.0, 1.0, False, ("0.000", "1 seed, 100% cut off")),
        (0.5, 0.001, False, ("0.500", "1 seed, 0.1% cut off")),
    ],
)
def test_a_score_says_how_many_episodes_were_cut_off(value, share, lower_bounds, shown):
    empty = Table("name", "Title", "Caption.", [], [], lower_bounds=lower_bounds)
    assert empty.show(Score(Estimate(value, None, 1), cut_off=share)) == shown
