"""What a study holds and what it lacks."""

from collections import Counter

from scme_tf.experiments.report.metrics import CUT_OFF, SCORES
from scme_tf.experiments.report.records import STATES, RunRecord
from scme_tf.experiments.report.study import Study, budget_text
from scme_tf.experiments.report.tables.table import Cell, Table


def count_states(study: Study) -> dict[str, int]:
    counts = Counter(run.state for run in study.runs)
    return {state: counts[state] for state in STATES if counts[state]}


def cautions(study: Study) -> list[str]:
    """What a reader should know before comparing the columns."""
    notes = []
    if any(method.variant for method in study.methods):
        notes.append(
            "Runs of one method whose settings differ are kept apart. The settings are in brackets."
        )
    uneven: dict[str, list[str]] = {}
    for task in study.tasks:
        budgets = sorted({budget_text(run) for run in study.runs_of(task) if run.is_finished})
        if len(budgets) > 1:
            uneven.setdefault(" and ".join(budgets), []).append(task)
    notes += [f"Budgets differ on {', '.join(tasks)}: {text}." for text, tasks in uneven.items()]
    if tasks := [task for task in study.tasks if task in study.mixed_data]:
        notes.append(f"The data differs between runs on {', '.join(tasks)}: no winner is marked.")
    cut_off = (run.env for run in study.runs if run.is_finished and run.evaluation.get(CUT_OFF))
    if tasks := [*dict.fromkeys(cut_off)]:
        notes.append(
            f"Test episodes were cut off on {', '.join(tasks)}. They are not failures: their "
            "outcome is unknown, so no winner is marked where they count. To let them end, raise "
            "Evaluation.max_episode_steps."
        )
    return notes


def problems(study: Study) -> Table | None:
    """Every run that is not simply finished, the ones that need mending first."""
    urgency = ("damaged", "failed", "finished", "unfinished", "duplicate", "missing")
    runs = [run for run in study.runs if run.note or not run.is_finished]
    runs.sort(key=lambda run: urgency.index(run.state))
    rows = [[run.folder, run.state, _explain(run)] for run in runs]
    caption = "Only finished runs count in the results."
    columns = ["Run", "State", "Detail"]
    return Table("problems", "What is missing", caption, columns, rows) if rows else None


def all_runs(study: Study) -> Table:
    methods = {
        id(run): str(method)
        for task in study.tasks
        for method in study.methods
        for run in study.started(task, method)
    }
    names = (CUT_OFF, *SCORES, "length")
    metrics = [name for name in names if any(name in run.evaluation for run in study.runs)]
    rows: list[list[Cell]] = [
        [
            run.folder,
            run.env,
            methods.get(id(run), run.agent and f"{run.agent} + {run.curiosity}"),
            run.seed,
            run.state,
            budget_text(run),
            *(_final(run, metric) for metric in metrics),
            *(run.used.get(unit) for unit in ("steps", "seconds")),
            *map(run.evaluation.get, study.info_metrics),
        ]
        for run in study.runs
    ]
    columns = ["run", "task", "method", "seed", "state", "budget", *metrics, "steps", "seconds"]
    caption = "The final evaluation of each run, and the training that it took."
    if CUT_OFF in metrics:
        caption += " Cut off is the share of its test episodes that our step limit ended."
    titles = [name.replace("_", " ").capitalize() for name in columns]
    return Table("runs", "All runs", caption, titles + study.info_metrics, rows)


def _final(run: RunRecord, metric: str) -> float | None:
    return run.evaluation.get(metric, 0.0 if metric == CUT_OFF and run.evaluation else None)


def _explain(run: RunRecord) -> str:
    if run.note:
        return run.note
    if not run.budget:
        return "Not started."
    positions = run.positions(run.budget[0])
    if not positions:
        return "Not evaluated yet."
    return f"Last evaluated at {positions[-1]:,} of {budget_text(run)}."
