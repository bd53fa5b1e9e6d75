"""From run folders on disk to the report's files."""

import csv
import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from scme_tf.common.errors import UsageError
from scme_tf.experiments.report import Report
from scme_tf.experiments.report.figures import canvas, latents
from scme_tf.experiments.report.learning_curve import draw_learning_curve
from scme_tf.experiments.report.records import find_runs
from scme_tf.experiments.report.study import Study
from scme_tf.runs import gin_files
from scme_tf.runs.folder import RunFolder


def write_config(folder, text):
    folder.write_spec(gin_files.read(text))


def make_run(
    path, env="Task-v0", curiosity="none", seed=0, score=1.0, finished=True, scores=(), **bindings
):
    path.mkdir(parents=True, exist_ok=True)
    folder = RunFolder(path)
    names = {"env": env, "agent_name": "dqn", "curiosity_name": curiosity, "seed": seed}
    names |= {"data_dir": str(path), "steps": None, "default_budget": ("steps", 200)}
    bindings = {name: repr(value) for name, value in names.items()} | bindings
    write_config(folder, "".join(f"Run.{name} = {text}\n" for name, text in bindings.items()))
    evaluation = {"episodes": 5, "return": score, "length": 9.0, "success": 0.6, **dict(scores)}
    folder.write_metrics(
        [{"steps": 100 * n + seed, "train_episodes": n, **evaluation} for n in (1, 2)]
    )
    if finished:
        used = {"steps": 200 + seed, "episodes": 2, "seconds": 1.5}
        names = {"env": env, "agent": "dqn", "curiosity": curiosity, "seed": seed}
        folder.write_result(
            names | {"budget": {"steps": 200}, "used": used, "evaluation": evaluation}
        )
    return folder


def add_latents(folder, count=8, **changes):
    actual = np.random.default_rng(0).normal(size=(count, 3))
    arrays = {"predicted": actual + 0.01, "actual": actual, "bonus": np.arange(count)}
    np.savez(folder.latents, **arrays | changes)


def make_plan(path, **errors):
    names = {"env": "Task-v0", "agent": "dqn", "curiosity": "none", "seed": 0}
    runs = [{"folder": folder, **names, "error": error} for folder, error in errors.items()]
    (path / "sweep.json").write_text(json.dumps({"format_version": 1, "runs": runs}))


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def states(root):
    return {run.folder: run.state for run in find_runs(root)}


@pytest.mark.parametrize(
    ("reference", "name", "expected"),
    [
        ("None", None, "none"),
        ("@SCMEMI", None, "scme-mi"),
        ("@scope/my.module.Mine", None, "mine"),
        ("@SCME", "eps-scme", "eps-scme"),
    ],
)
def test_an_unfinished_run_is_named_by_its_bindings(tmp_path, reference, name, expected):
    folder = make_run(tmp_path, curiosity=name, seed=3, finished=False, episodes="50")
    folder.config.write_text(f"{folder.config.read_text()}Run.curiosity = {reference}\n")
    (run,) = find_runs(tmp_path)
    assert (run.state, run.curiosity, run.seed) == ("unfinished", expected, 3)
    assert run.budget == ("episodes", 50)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.gin", b"\xff"),
        ("config.gin", b"# scme_tf run folder, format 99\n"),
        ("config.gin", b"# scme_tf run folder, format 1\nRun.env = 'a"),
        ("metrics.jsonl", b"[1]"),
        ("metrics.jsonl", b'{"steps": 1}'),
        ("result.json", b"{"),
        ("result.json", b'{"used": {"steps": 1}, "evaluation": {"return": NaN}}'),
        ("result.json", b'{"used": {"steps": 1}, "evaluation": {"return": "1"}}'),
        ("result.json", b'{"used": {}, "evaluation": {}}'),
    ],
)
def test_a_damaged_run_is_listed_without_its_absolute_path(tmp_path, name, content):
    make_run(tmp_path / "good")
    (make_run(tmp_path / "bad", seed=1).path / name).write_bytes(content)
    bad, good = find_runs(tmp_path)
    assert (bad.state, good.state) == ("damaged", "finished")
    assert bad.note and str(tmp_path) not in bad.to_line() + good.to_line()


def test_damaged_plans_and_compact_lines_are_listed(tmp_path):
    (run,) = find_runs(make_run(tmp_path / "run").path)
    (tmp_path / "results").mkdir()
    (tmp_path / "results/runs.jsonl").write_text(f"{run.to_line()}\n{{}}\n")
    (tmp_path / "results/sweep.json").write_text("[]")
    assert states(tmp_path / "results") == {
        "run": "finished",
        "runs.jsonl, line 2": "damaged",
        "sweep.json": "damaged",
    }


def test_links_are_followed_once(tmp_path):
    make_run(tmp_path / "elsewhere")
    root = make_run(tmp_path / "root/run").path.parent
    for name, target in {"best": root / "run", "loop": root, "more": tmp_path}.items():
        (root / name).symlink_to(target)
    assert list(states(root)) == ["more/elsewhere", "run"]


@pytest.fixture(scope="module")
def half_finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    for seed in range(3):
        make_run(root / f"sweep/none{seed}", seed=seed, score=seed - 3.0)
        make_run(root / f"sweep/icm{seed}", curiosity="icm", seed=seed, score=seed + 10.0)
    make_run(root / "copy", score=-3.0)
    make_run(root / "sweep/running", seed=7, score=500.0, finished=False)
    make_run(root / "sweep/crashed", seed=8, score=500.0, finished=False)
    make_run(root / "sweep/broken", seed=9).result.write_text("{")
    make_plan(root / "sweep", none1=None, running=None, crashed="No memory", later=None, bad="Typo")
    return Report().write(root).parent


def test_only_finished_runs_enter_the_results(half_finished):
    (row,) = read_csv(half_finished / "return.csv")
    assert [row[f"dqn + none{part}"] for part in ("", " seeds", " best")] == ["-2", "3", "0"]
    assert [row[f"dqn + icm{part}"] for part in ("", " seeds", " best")] == ["11", "3", "1"]
    assert read_csv(half_finished / "improvement-return.csv")[0]["Probability"] == "1"


def test_the_page_says_what_is_missing(half_finished):
    assert {row["Run"]: row["State"] for row in read_csv(half_finished / "problems.csv")} == {
        "sweep/none0": "duplicate",
        "sweep/running": "unfinished",
        "sweep/crashed": "failed",
        "sweep/bad": "failed",
        "sweep/broken": "damaged",
        "sweep/later": "missing",
    }
    page = (half_finished / "index.html").read_text("utf-8")
    assert "No memory" in page and "1 missing" in page


def test_the_page_holds_every_figure_and_links_to_nothing_outside(half_finished):
    addresses = re.findall(r'(?:src|href)="(.*?)"', (half_finished / "index.html").read_text())
    images = [address for address in addresses if not address.startswith("#")]
    assert len(images) == len(list(half_finished.glob("*.png"))) == 5
    assert all(image.startswith("data:image/png;base64,") for image in images)


def test_the_compact_file_alone_rebuilds_every_file(half_finished, tmp_path):
    shutil.copy(half_finished / "runs.jsonl", tmp_path)
    assert contents(Report().write(tmp_path).parent) == contents(half_finished)


CUT_SHORT = {"success": 0.0, "length": 10_000.0, "cut_off": 1.0}


@pytest.fixture
def drawn(monkeypatch):
    """The figures that are saved, by title."""
    figures, render = {}, canvas.render

    def keep(figure, kind):
        figures[figure.texts[0].get_text()] = figure
        return render(figure, kind)

    monkeypatch.setattr(canvas, "render", keep)
    return figures


def crosses(axes):
    return [x for line in axes.lines if line.get_marker() == "x" for x in line.get_xdata()]


def test_every_table_and_figure_shows_episodes_that_were_cut_off(tmp_path, drawn):
    for seed in range(2):
        make_run(tmp_path / f"none{seed}", "Long-v0", seed=seed, score=0.0, scores=CUT_SHORT)
        make_run(tmp_path / f"icm{seed}", "Long-v0", "icm", seed)
    report = Report().write(tmp_path).parent
    tables = [path for kind in ("md", "csv", "tex") for path in report.glob(f"*.{kind}")]
    assert len(tables) == 27 and len(drawn) == 5
    for path in tables:
        assert re.search("[Cc]ut.off", path.read_text("utf-8")), path.name
    assert "| Long-v0 | unknown (100% cut off) | 60.0% (" in (report / "success.md").read_text()
    (row,) = read_csv(report / "return.csv")
    assert (row["dqn + none cut_off"], row["dqn + icm cut_off"]) == ("1", "0")
    assert row["dqn + icm best"] == "0"
    assert [row["Cut off"] for row in read_csv(report / "runs.csv")] == ["0", "0", "1", "1"]
    assert "Test episodes were cut off on Long-v0" in (report / "index.html").read_text("utf-8")
    for title, figure in drawn.items():
        assert crosses(figure.axes[0]), title


def test_a_curve_marks_only_the_evaluations_that_were_cut_off(tmp_path, drawn):
    folder = make_run(tmp_path)
    first, last = folder.read_metrics()
    folder.write_metrics([first | {"cut_off": 0.4}, last])
    draw_learning_curve(tmp_path)
    success, returns, cut_off = drawn["Task-v0"].axes
    assert crosses(success) == crosses(returns) == [100]
    assert cut_off.lines[0].get_ydata().tolist() == [0.4, 0]


def test_an_unfinished_curve_is_marked_too(tmp_path, drawn):
    make_run(tmp_path, finished=False, scores=CUT_SHORT)
    Report().write(tmp_path)
    assert crosses(drawn["Task-v0"].axes[0]) == [100, 200]


def test_nothing_is_said_of_cutting_off_where_there_was_none(half_finished):
    for name, content in contents(half_finished).items():
        assert name.endswith(".png") or not re.search(rb"[Cc]ut[ _]off", content), name


def test_a_learning_curve_loads_nothing_that_only_the_page_needs(tmp_path):
    folder = make_run(tmp_path)
    script = f"""import sys
from scme_tf.experiments.report.learning_curve import draw_learning_curve
draw_learning_curve({str(tmp_path)!r})
assert not {{"scipy", "sklearn", "jinja2", "tensorflow"}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert folder.learning_curve.read_bytes().startswith(b"\x89PNG")


def test_no_file_of_a_report_holds_an_absolute_path(tmp_path):
    for name in "ab":
        make_run(tmp_path / name, options=repr({"map": f"/home/private {name}/map.txt"}))
    make_plan(tmp_path, failed=f"{tmp_path}/failed/config.gin: Permission denied.")
    report = Report().write(tmp_path).parent
    for name, content in contents(report).items():
        assert b"private" not in content and str(tmp_path).encode() not in content, name
    assert read_csv(report / "problems.csv")[0]["Detail"] == "…/config.gin: Permission denied."
    assert len(Study(find_runs(report)).methods) == 2


def test_a_sweep_that_has_not_started_gets_a_page(tmp_path):
    make_plan(tmp_path, first=None)
    assert "No results yet" in Report().write(tmp_path).read_text()


def test_names_stay_text_and_choose_no_path(tmp_path):
    make_run(tmp_path / "=1+1", env="../../<b>x</b>", curiosity=r"$\nosuch$|")
    make_run(tmp_path / "<i>", env="<B>X</B>", curiosity="_\n日本")
    page = Report().write(tmp_path)
    assert not re.search("<[bi]>", page.read_text("utf-8"), re.IGNORECASE)
    assert "&lt;b&gt;x&lt;/b&gt;" in page.read_text("utf-8")
    assert [row["Run"] for row in read_csv(page.parent / "runs.csv")] == ["<i>", "'=1+1"]
    curves = {path.name for path in page.parent.glob("curves*.png")}
    assert curves == {"curves-b-x-b.png", "curves-b-x-b-2.png"}


def test_each_figure_and_table_comes_in_every_format(half_finished):
    def stems(kind):
        return {path.stem for path in half_finished.glob(f"*.{kind}")}

    assert stems("png") == stems("pdf") == stems("svg") != set()
    assert stems("csv") == stems("md") == stems("tex") != set()
    pdf = (half_finished / "curves-task-v0.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"Date" not in pdf and b"/Type3" not in pdf


ODD = r"<b>&$\nosuch$ 5%_{#}^~--|"


@pytest.fixture(scope="module")
def oddly_named(tmp_path_factory):
    root = tmp_path_factory.mktemp("odd")
    for seed, name in enumerate([ODD, "[x]\x00\n\n*'\"`é"]):
        make_run(root / f"*[{seed}", f"[{ODD}", name, seed, -1.0, scores={f"={ODD}": 1.0})
    make_plan(root, **{f"[{number}": ODD for number in range(60)})
    return Report().write(root).parent


def test_names_stay_text_in_svg(oddly_named):
    (path,) = oddly_named.glob("curves-*-b-nosuch-5.svg")
    texts = [node.text for node in ElementTree.parse(path).findall(".//{*}text")]
    assert {f"[{ODD}", f"dqn + {ODD}", f"test ={ODD}"} <= set(texts)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_latex_table_compiles(oddly_named, tmp_path):
    inputs = "".join(f"\\input{{{path}}}\n\n" for path in oddly_named.glob("*.tex"))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable}}"
        rf"\begin{{document}}{inputs}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and (tmp_path / "paper.pdf").exists(), done.stdout[-1000:]


def test_a_metric_from_info_has_a_table_and_curves_but_no_winner(tmp_path, drawn):
    for seed in range(3):
        make_run(tmp_path / f"none{seed}", seed=seed, scores={"stats/debt": -100.0 - seed})
        make_run(tmp_path / f"icm{seed}", "Task-v0", "icm", seed, scores={"stats/debt": seed})
    report = Report().write(tmp_path).parent
    (row,) = read_csv(report / "metric-stats-debt.csv")
    assert (row["dqn + none"], row["dqn + icm"]) == ("-101", "1")
    assert float(row["dqn + none high"]) == pytest.approx(-101 + 4.303 / 3**0.5, abs=1e-3)
    assert row["dqn + none best"] == row["dqn + icm best"] == "0"
    assert [row["stats/debt"] for row in read_csv(report / "runs.csv")][:3] == ["0", "1", "2"]
    assert (report / "curves-task-v0-stats-debt.pdf").exists()
    assert {path.name for path in report.glob("*debt.csv")} == {"metric-stats-debt.csv"}


def test_what_lacks_a_metric_is_left_out_and_not_counted_as_0(tmp_path, drawn):
    folder = make_run(tmp_path / "runs/half", scores={"lives": 4.0, "missing/lives": 0.5})
    first, last = folder.read_metrics()
    del first["lives"]
    folder.write_metrics([first | {"missing/lives": 1.0}, last])
    folder.config.write_text(f"{folder.config.read_text()}Evaluation.metrics = ['lives']\n")
    make_run(tmp_path / "runs/never", seed=1, scores={"missing/lives": 1.0})
    make_run(tmp_path / "runs/not-asked", seed=2)
    make_run(tmp_path / "runs/running", seed=3, finished=False, scores=CUT_SHORT)
    report = Report().write(tmp_path / "runs").parent
    (row,) = read_csv(report / "metric-lives.csv")
    assert [row[f"dqn + none{part}"] for part in ("", " seeds", " missing")] == ["4", "1", "0.75"]
    assert "| 4.00 (1 seed, 75% missing) |" in (report / "metric-lives.md").read_text()
    lives = drawn["Task-v0"].axes[0]
    assert lives.get_ylabel() == "test lives"
    assert [line.get_xydata().tolist() for line in lives.lines] == [[[200, 4]]]
    shutil.copy(report / "runs.jsonl", tmp_path / "runs.jsonl")
    assert find_runs(tmp_path)[0].curve["lives"] == [None, 4]


def test_a_new_report_replaces_the_last_and_keeps_the_users_files(tmp_path):
    old = make_run(tmp_path / "old", env="old")
    report = Report().write(tmp_path).parent
    (report / "mine.png").write_text("mine")
    shutil.rmtree(old.path)
    make_run(tmp_path / "new", env="new")
    Report().write(tmp_path)
    assert {path.name for path in report.glob("*.png")} == {"mine.png", "curves-new.png"}
    assert [row["Run"] for row in read_csv(report / "runs.csv")] == ["new"]


@pytest.mark.parametrize("after_a_report", [False, True])
def test_a_foreign_or_edited_file_is_not_overwritten(tmp_path, after_a_report):
    make_plan(tmp_path, first=None)
    (tmp_path / "report").mkdir()
    if after_a_report:
        Report().write(tmp_path)
    (tmp_path / "report/index.html").write_text("mine")
    with pytest.raises(UsageError, match="index.html was edited"):
        Report().write(tmp_path)
    assert (tmp_path / "report/index.html").read_text() == "mine"


def test_a_folder_without_runs_is_refused_and_left_alone(tmp_path):
    with pytest.raises(UsageError, match="is not a folder"):
        Report().write(tmp_path / "typo")
    with pytest.raises(UsageError, match="holds no run"):
        Report().write(tmp_path)
    assert not list(tmp_path.iterdir())


def test_tsne_takes_one_run_of_each_task_and_method_or_those_asked_for(tmp_path):
    for method in ("icm", "scme"):
        for seed in (2, 10):
            add_latents(make_run(tmp_path / f"{method}/seed-{seed}", curiosity=method, seed=seed))
    study = Study(find_runs(tmp_path))

    def chosen(*patterns):
        return [run.folder for _, run in latents.candidates(study, patterns)]

    assert chosen() == ["icm/seed-2", "scme/seed-2"]
    assert chosen("scme/*10") == ["scme/seed-10"]
    with pytest.raises(UsageError, match="'vime'"):
        chosen("icm", "vime")


def test_tsne_puts_a_good_prediction_beside_its_target(tmp_path):
    add_latents(folder := RunFolder(tmp_path), count=40)
    points = latents.embed(folder.latents)
    distances = np.linalg.norm(points.predicted[:, None] - points.actual, axis=-1)
    assert np.mean(distances.argmin(axis=1) == np.arange(40)) > 0.9


@pytest.mark.parametrize(
    "changes",
    [
        {"bonus": np.arange(8).astype(object)},  # Would need unpickling.
        {"bonus": np.full(8, np.nan)},
        {"actual": np.zeros((8, 2))},
        {"count": 1},
    ],
)
def test_unusable_latents_are_refused(tmp_path, changes):
    add_latents(folder := RunFolder(tmp_path), **changes)
    with pytest.raises(UsageError, match="latents.npz"):
        latents.embed(folder.latents)


def test_the_command_applies_gin_caps_tsne_and_loads_no_tensorflow(tmp_path):
    make_run(tmp_path / "a", curiosity="a").latents.write_text("broken")
    collapsed = np.zeros((8, 3))
    for name in "bc":
        add_latents(
            make_run(tmp_path / name, curiosity=name), predicted=collapsed, actual=collapsed
        )
    flags = [f"--root_dir={tmp_path}", "--gin_param=Report.tsne_runs=2"]
    command = [sys.executable, "-X", "importtime", "-m", "scme_tf.launchers.report", *flags]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "jinja2" in imported and "tensorflow" not in imported
    page = tmp_path / "report/index.html"
    assert done.stdout == f"{page}\n"
    assert [path.name for path in page.parent.glob("tsne*.png")] == [
        "tsne-task-v0-dqn-b-seed-0.png"
    ]
    assert "latents.npz is damaged" in page.read_text() and "Showing 2 of the 3" in page.read_text()
