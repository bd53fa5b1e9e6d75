"""The picture of one run's evaluations."""

from pathlib import Path

from scme_tf.common.files import atomically
from scme_tf.experiments.report.figures import canvas, curves
from scme_tf.experiments.report.metrics import SCORES
from scme_tf.runs.folder import RunFolder


def draw_learning_curve(root_dir: Path | str) -> None:
    """Draws a finished run's return, and its success or distance, against the budget used."""
    folder = RunFolder(root_dir)
    result, lines = folder.read_result(), folder.read_metrics()
    if not (result and lines):
        return
    curve = {name: [line.get(name, 0.0) for line in lines] for name in set().union(*lines)}
    style = {"color": canvas.COLOURS[0], "marker": "o", "markersize": 4, "clip_on": False}
    run = curves.Seeds(f"{result['agent']} + {result['curiosity']}", style, [curve])
    metrics = [metric for metric in SCORES if metric in curve]
    figure = curves.figure(result["env"], [run], metrics, unit=next(iter(result["budget"])))
    with atomically(folder.learning_curve) as partial:
        partial.write_bytes(canvas.render(figure, "png"))
