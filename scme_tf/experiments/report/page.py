"""One page about the runs in a folder, with its figures and tables as files beside it."""

import base64
import dataclasses
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from scme_tf.common.errors import UsageError, require_between, require_counts
from scme_tf.common.files import exclusively
from scme_tf.experiments.report.figures import canvas, curves, intervals, latents
from scme_tf.experiments.report.metrics import SCORES
from scme_tf.experiments.report.publishing import publish
from scme_tf.experiments.report.records import COMPACT_FILE, REPORT_FOLDER, RunRecord, find_runs
from scme_tf.experiments.report.study import Method, Study
from scme_tf.experiments.report.tables import inventory
from scme_tf.experiments.report.tables.comparisons import Comparisons
from scme_tf.experiments.report.tables.table import Table

PAGE = "index.html"


@dataclasses.dataclass(frozen=True)
class Report:
    """The report's settings.

    Attributes:
        confidence: The level of every interval and band.
        resamples: For each bootstrap interval.
        tsne_runs: The most runs that get a t-SNE picture, which takes seconds for each.
    """

    confidence: float = 0.95
    resamples: int = 2000
    tsne_runs: int = 6

    def __post_init__(self) -> None:
        require_between(0.5, 0.999, confidence=self.confidence)
        require_counts(100, resamples=self.resamples)
        require_counts(0, tsne_runs=self.tsne_runs)

    def write(self, root_dir: Path | str, tsne: Sequence[str] = ()) -> Path:
        """Writes `root_dir/report`, and returns the path of its page.

        Args:
            root_dir: A run folder, or a folder with run folders or `runs.jsonl` files in it.
            tsne: Draw t-SNE only for runs whose folder's path contains one of these patterns.
        """
        study = Study(find_runs(root_dir))
        with_latents = latents.candidates(study, tsne)
        folder = Path(root_dir).expanduser().resolve() / REPORT_FOLDER
        with exclusively(folder):
            files = _Files()
            page = _template().render(
                settings=self,
                study=study,
                **self._results(study, files),
                latents=[_draw_latents(*pair, files) for pair in with_latents[: self.tsne_runs]],
                latents_available=len(with_latents),
            )
            files.add_text(COMPACT_FILE, "".join(run.to_line() + "\n" for run in study.runs))
            files.add_text(PAGE, page)
            publish(folder, files.contents)
        return folder / PAGE

    def _results(self, study: Study, files: _Files) -> dict[str, Any]:
        compare = Comparisons(study, self.confidence, self.resamples)
        styles = canvas.method_styles(study)

        def with_figure(table: Table, reference: float | None = None) -> tuple[Table, str | None]:
            if not table.rows:
                return table, None
            return table, files.add_figure(table.name, intervals.figure(table, styles, reference))

        def curves_on(task: str) -> Iterator[tuple[str, str]]:
            """One figure for the scores, and one for each metric from `info`."""
            groups = {task: SCORES} | {f"{task}: {name}": [name] for name in study.info_metrics}
            for title, names in groups.items():
                if metrics := [name for name in names if study.has(task, name)]:
                    figure = curves.of_task(study, task, metrics, styles, self.confidence)
                    yield title, files.add_figure(f"curves-{title}", figure)

        evaluated = [task for task in study.tasks if any(run.curve for run in study.runs_of(task))]
        return {
            "states": inventory.count_states(study),
            "cautions": inventory.cautions(study),
            "problems": files.add_tables(inventory.problems(study)),
            "across_tasks": [
                with_figure(table) for table in files.add_tables(*map(compare.across_tasks, SCORES))
            ],
            "improvement": [
                with_figure(table, reference=0.5)
                for table in files.add_tables(*map(compare.improvement, SCORES))
            ],
            "by_task": files.add_tables(*map(compare.by_task, [*SCORES, *study.info_metrics])),
            "curves": [picture for task in evaluated for picture in curves_on(task)],
            "details": files.add_tables(
                compare.by_task("length"), compare.by_task("steps"), inventory.all_runs(study)
            ),
        }


class _Files:
    """The report's files, gathered in memory so that a failure leaves the last report whole."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}

    def add_text(self, name: str, text: str) -> None:
        self.contents[name] = text.encode("utf-8", "replace")

    def add_tables(self, *tables: Table | None) -> list[Table]:
        present = [table for table in tables if table]
        for table in present:
            stem = self._new_stem(table.name, "csv")
            self.add_text(f"{stem}.csv", table.to_csv())
            self.add_text(f"{stem}.md", table.to_markdown())
            self.add_text(f"{stem}.tex", table.to_latex())
        return present

    def add_figure(self, title: str, figure: Figure) -> str:
        """Files it in each format, and returns it as an address for the page."""
        stem = self._new_stem(title, "png")
        for kind in canvas.FORMATS:
            self.contents[f"{stem}.{kind}"] = canvas.render(figure, kind)
        return f"data:image/png;base64,{base64.b64encode(self.contents[f'{stem}.png']).decode()}"

    def _new_stem(self, title: str, kind: str) -> str:
        """A safe name that no file of this kind has yet."""
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower())[:120].strip("-")
        name, copies = stem, 1
        while f"{name}.{kind}" in self.contents:
            copies += 1
            name = f"{stem}-{copies}"
        return name


def _draw_latents(method: Method, run: RunRecord, files: _Files) -> dict[str, str]:
    assert run.latents
    logging.getLogger(__name__).info("Drawing t-SNE for %s.", run.folder)
    title = f"{run.env}: {method}, seed {run.seed}"
    try:
        figure = latents.figure(latents.embed(run.latents), title)
    except UsageError as error:
        return {"error": f"No picture for {run.folder}: {error}"}
    return {"title": title, "image": files.add_figure(f"tsne-{title}", figure)}


def _template() -> jinja2.Template:
    text = Path(__file__).with_suffix(".html").read_text("utf-8")
    return jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)
