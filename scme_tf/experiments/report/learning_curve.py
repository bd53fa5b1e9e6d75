"""The picture of one run's evaluations."""

from pathlib import Path

from matplotlib.figure import Figure

from scme_tf.common.files import atomically
from scme_tf.training.run_folder import RunFolder


def draw_learning_curve(root_dir: Path | str) -> None:
    """Draws a finished run's return, and its success or distance, against the budget used."""
    folder = RunFolder(root_dir)
    result, lines = folder.read_result(), folder.read_metrics()
    if not (result and lines):
        return
    unit = next(iter(result["budget"]))
    used = [line["steps" if unit == "steps" else "train_episodes"] for line in lines]
    names = [name for name in ("success", "distance", "return") if name in lines[-1]]
    figure = Figure((4.5 * len(names) + 0.5, 3.4), layout="constrained")
    figure.suptitle(f"{result['env']}: {result['agent']}, {result['curiosity']}", parse_math=False)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.plot(used, [line.get(name, 0.0) for line in lines], marker="o", clip_on=False)
        axes.set(xlabel=f"training {unit}", ylabel=f"test {name}", xlim=(0, None))
        axes.set_ylim((None, None) if name == "return" else (0, 1))
        axes.grid(alpha=0.3)
    with atomically(folder.learning_curve) as partial:
        figure.savefig(partial, format="png", dpi=110)
