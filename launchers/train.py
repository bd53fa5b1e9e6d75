"""Trains an agent, or continues the run in the folder, and prints its final evaluation."""

import argparse
import json

from scme_tf.launchers.common import Parser, choices_from, count, launch
from scme_tf.training import commands, config
from scme_tf.training.config import Choices


def main(flags: argparse.Namespace) -> None:
    result = commands.train(flags.root_dir, choices_from(flags), flags.show)
    from scme_tf.experiments.report.learning_curve import draw_learning_curve

    draw_learning_curve(flags.root_dir)
    if flags.show:
        print(*commands.evaluate(flags.root_dir, Choices(), show=flags.show)[1], sep="\n\n")
    print(json.dumps(result["evaluation"]))


def run() -> None:
    parser = Parser(__doc__)
    parser.add_root_dir("the run's folder")
    parser.add_argument(
        "--env", help=f"dialogue/envN-Domain or a Gymnasium id; default {config.DEFAULT_ENV}"
    )
    for flag, kind, default in (
        ("--agent", "agents", f"{config.DEFAULT_AGENT}, or ppo on Mario"),
        ("--curiosity", "curiosity", config.DEFAULT_CURIOSITY),
    ):
        parser.add_argument(
            flag, help=f"{', '.join(config.shipped(kind))} or a .gin file; default {default}"
        )
    parser.add_argument("--seed", type=count(0), metavar="N", help="default 0")
    parser.add_budget()
    parser.add_data_dir()
    parser.add_search_by()
    parser.add_show()
    launch(parser, main)


if __name__ == "__main__":
    run()
