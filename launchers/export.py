"""Writes the policy of a run's latest checkpoint."""

import argparse

from scme_tf.launchers.common import Parser, choices_from, launch
from scme_tf.training import commands


def main(flags: argparse.Namespace) -> None:
    commands.export(flags.root_dir, flags.output, flags.format, choices_from(flags))


def run() -> None:
    parser = Parser(__doc__)
    parser.add_root_dir("a run's folder")
    parser.add_argument(
        "--output", required=True, metavar="PATH", help="a folder, or a file for TFLite"
    )
    parser.add_argument(
        "--format",
        choices=["saved_model", "tflite"],
        help="default: tflite if the output's name ends so, or else saved_model",
    )
    parser.add_argument("--env", help="default: the run's own task")
    parser.add_data_dir()
    parser.add_search_by()
    launch(parser, main)


if __name__ == "__main__":
    run()
