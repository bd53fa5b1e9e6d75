"""Evaluates a run's policy, or a handcrafted or random one, and prints the result."""

import argparse
import json

from scme_tf.launchers.common import Parser, choices_from, count, launch
from scme_tf.training import commands


def main(flags: argparse.Namespace) -> None:
    choices = choices_from(flags, episodes=None)
    if flags.video:
        commands.record_video(flags.root_dir, choices, flags.video)
    result, transcripts = commands.evaluate(flags.root_dir, choices, flags.episodes, flags.show)
    print(*transcripts, json.dumps(result), sep="\n\n")


def run() -> None:
    parser = Parser(__doc__)
    parser.add_root_dir("a run's folder", required=False)
    parser.add_argument("--agent", choices=["handcrafted", "random"], help="instead of --root_dir")
    parser.add_argument("--env", help="default: the run's own task")
    parser.add_argument("--episodes", type=count(1), metavar="N", help="default: as in training")
    parser.add_argument("--seed", type=count(0), metavar="N", help="default: the run's own")
    parser.add_data_dir()
    parser.add_search_by()
    parser.add_show()
    parser.add_argument("--video", metavar="FILE", help="also write one episode as .mp4 or .gif")
    launch(parser, main)


if __name__ == "__main__":
    run()
