import dataclasses
from pathlib import Path

import pytest

from scme_tf.experiments.report.paths import without_paths
from scme_tf.experiments.report.records import RunRecord, find_runs
from scme_tf.experiments.report.study import Study
from scme_tf.experiments.report.tables import inventory
from scme_tf.experiments.report.tables.comparisons import Comparisons


def runs(env, curiosity, returns, agent="dqn", budget=100, state="finished", **settings):
    return [
        RunRecord(
            f"{env}/{agent}/{curiosity}/{budget}/{state}/{settings}/{seed}",
            state,
            env,
            agent,
            curiosity,
            seed,
            budget=("steps", budget),
            used={"steps": budget},
            evaluation={"return": value} if state == "finished" else {},
            settings=settings,
        )
        for seed, value in enumerate(returns)
    ]


def study_of(*groups):
    return Study([run for group in groups for run in group])


def compare(*groups):
    return Comparisons(study_of(*groups), 0.95, 200)


def labels(study):
    return [str(method) for method in study.methods]


def means(table):
    return {row[0]: row[1].estimate.value for row in table.rows}


def test_other_settings_split_a_method_on_every_task():
    study = study_of(
        runs("a", "icm", [1], weight="1", size="8"),
        runs("a", "icm", [2], weight="2", size="8"),
        runs("b", "icm", [3], weight="2", size="64"),
    )
    assert labels(study) == ["dqn + icm (weight=1)", "dqn + icm (weight=2)"]
    assert study.finals("b", study.methods[1], "return") == [3]


def test_other_budgets_split_a_method_and_are_pointed_out():
    study = study_of(runs("a", "icm", [1]), runs("a", "icm", [2], budget=2000))
    assert labels(study) == ["dqn + icm (budget=100 steps)", "dqn + icm (budget=2,000 steps)"]
    assert "Budgets differ on a: 100 steps and 2,000 steps." in inventory.cautions(study)


def test_one_longer_run_does_not_part_tasks_that_have_their_own_budgets():
    study = study_of(
        runs("a", "icm", [1, 2]), runs("a", "icm", [3], budget=900), runs("b", "icm", [4], budget=7)
    )
    assert labels(study) == ["dqn + icm", "dqn + icm (budget=900 steps)"]


def test_a_copy_is_no_second_seed_and_the_finished_one_counts():
    study = study_of(
        runs("a", "icm", [0], state="unfinished"), runs("a", "icm", [5]), runs("a", "icm", [5])
    )
    assert inventory.count_states(study) == {"finished": 1, "duplicate": 2}
    assert study.finals("a", study.methods[0], "return") == [5]


def test_the_baseline_has_the_same_agent_budget_and_varied_settings():
    table = compare(
        runs("a", "none", [0], rate="1"),
        runs("a", "none", [9], rate="2"),
        runs("a", "icm", [5], rate="1", weight="1"),
        runs("a", "icm", [5], rate="2", weight="2"),
        runs("a", "rnd", [5], rate="1", budget=7),
        runs("a", "icm", [5], rate="1", agent="ppo"),
    ).improvement("return")
    assert [(row[0], row[1], row[-1].estimate.value) for row in table.rows] == [
        ("dqn + icm (rate=1, weight=1)", "dqn + none (rate=1)", 1),
        ("dqn + icm (rate=2, weight=2)", "dqn + none (rate=2)", 0),
    ]
    assert "Without a baseline: dqn + rnd, ppo + icm." in table.caption


def test_aggregates_use_only_the_tasks_that_all_methods_have():
    table = compare(
        runs("a", "none", [1, 3]),
        runs("b", "none", [100, 100]),
        runs("a", "icm", [4, 6]),
        runs("b", "icm", [0], state="unfinished"),
    ).across_tasks("return")
    assert means(table) == {"dqn + none": 2, "dqn + icm": 5}
    assert table.caption.startswith("On a, as some method has no result")


def test_methods_without_a_common_task_are_not_compared():
    table = compare(runs("a", "none", [1]), runs("b", "icm", [2])).across_tasks("return")
    assert not table.rows and "No task" in table.caption


@pytest.mark.parametrize(
    ("family", "title", "expected"),
    [("", "Normalised return", [0.375, 0.625]), ("dialogue/", "Return", [101.75, 301.25])],
)
def test_returns_are_normalised_unless_the_tasks_share_a_scale(family, title, expected):
    table = compare(
        runs(f"{family}a", "none", [3, 4]),  # From 2 to 4: 0.5 and 1.
        runs(f"{family}a", "icm", [2, 3]),
        runs(f"{family}b", "none", [200, 200]),  # From 200 to 600.
        runs(f"{family}b", "icm", [600, 600]),
    ).across_tasks("return")
    assert table.title == title
    assert list(means(table).values()) == expected


@pytest.mark.parametrize(("seeds", "wins"), [(4, False), (5, True)])
def test_a_bootstrap_of_few_seeds_marks_no_winner(seeds, wins):
    table = compare(runs("a", "none", range(seeds)), runs("a", "icm", range(50, 50 + seeds)))
    assert [row[1].is_best for row in table.across_tasks("return").rows] == [False, wins]


def test_more_training_is_no_win():
    comparisons = compare(runs("a", "none", [0, 0]), runs("a", "icm", [1, 1], budget=900))
    assert comparisons.by_task("return").rows[0][2].is_best
    assert not comparisons.by_task("steps").rows[0][2].is_best


def cut_off(group, *shares):
    return [
        dataclasses.replace(run, evaluation=run.evaluation | {"cut_off": share})
        for run, share in zip(group, shares, strict=True)
    ]


def test_the_share_cut_off_weighs_seeds_and_tasks_as_the_scores_do():
    comparisons = compare(
        cut_off(runs("a", "none", [0, 0]), 1, 0.5),
        runs("b", "none", [0, 0, 0]),
        runs("a", "icm", [1, 1]),
        runs("b", "icm", [1, 1]),
    )
    a, b = comparisons.by_task("return").rows
    assert [(cell.cut_off, cell.is_best) for cell in a[1:]] == [(0.75, False), (0, False)]
    assert b[2].is_best
    assert [row[1].cut_off for row in comparisons.across_tasks("return").rows] == [0.375, 0]
    assert comparisons.improvement("return").rows[0][-1].cut_off == 0.1875


def test_versions_of_a_table_get_short_labels_and_split_no_other_task():
    study = study_of(
        runs("a", "icm", [1], data="0123abcd" * 8),
        runs("a", "icm", [2], data="shop.csv"),
        runs("b", "icm", [3], data="f" * 64),
    )
    assert labels(study) == ["dqn + icm", "dqn + icm (data=0123abcd)", "dqn + icm (data=shop.csv)"]


def test_methods_on_different_versions_of_a_table_are_not_ranked():
    groups = runs("a", "none", [0, 0], data="1" * 64), runs("a", "icm", [5, 5], data="2" * 64)
    assert labels(study_of(*groups)) == ["dqn + none (data=11111111)", "dqn + icm (data=22222222)"]
    assert compare(*groups).improvement("return") is None
    assert not compare(*groups).by_task("return").rows[0][2].is_best


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("/home/me/a.csv: No such file.", "…/a.csv: No such file."),
        ("/Users/A B/My Own Data/a.csv has n/a cells", "…/a.csv has n/a cells"),
        ("Cannot open '/home/me/my file.txt'", "Cannot open '…/my file.txt'"),
        ("/data/a is not in /data/b", "…/a is not in …/b"),
        ("(path=/srv/x.so) file:///home/me/x", "(path=…/x.so) …/x"),
        ("dialogue/env3 at tcp://host/a: 1 / 2, ./a/b, </b>", None),
    ],
)
def test_notes_lose_their_absolute_paths_and_nothing_else(note, shown):
    once = Study([RunRecord("run", "failed", note=note)]).runs
    assert once[0].note == (shown or note)
    assert Study(once).runs == once


def test_the_committed_results_hold_no_absolute_path():
    records = find_runs(Path(__file__).parents[2] / "results")
    assert [without_paths(run) for run in records] == records
