"""Writes a page of tables and figures about the runs in a folder, and prints its path."""

import argparse

from scme_tf.common.errors import require
from scme_tf.launchers.common import Parser, launch


def main(flags: argparse.Namespace) -> None:
    from scme_tf.experiments.report import Report
    from scme_tf.runs import gin_files

    spec = gin_files.read(*map(gin_files.find_file, flags.gin_files), *flags.gin_params)
    for name in spec.texts:
        require(name.startswith("Report."), f"A report takes settings of Report, and not {name}.")
    print(spec.fill(Report).write(flags.root_dir, flags.tsne))


def run() -> None:
    parser = Parser(__doc__)
    parser.add_root_dir("a run's folder, or a folder with runs or a runs.jsonl in it")
    parser.add_argument(
        "--tsne",
        action="append",
        default=[],
        metavar="PATTERN",
        help="draw t-SNE for the runs with this in their path, such as env5-*/icm; repeatable",
    )
    launch(parser, main)


if __name__ == "__main__":
    run()
