"""Evaluates a run's policy, or a handcrafted or random one, and prints the result."""

import argparse
import json

import scme_tf
from scme_tf.common.errors import require
from scme_tf.launchers.common import Parser, count, launch, task_and_gin


def main(flags: argparse.Namespace) -> None:
    from scme_tf.launchers.transcripts import Transcripts
    from scme_tf.runs import trust
    from scme_tf.runs.choices import Choices
    from scme_tf.runs.gin_table import GinTable

    require((flags.root_dir is None) != (flags.agent is None), "Give either --root_dir or --agent.")
    if flags.root_dir:
        seed = {} if flags.seed is None else {"Run.seed": flags.seed}
        run = scme_tf.load(
            flags.root_dir, flags.env, best=flags.best, settings=seed, **task_and_gin(flags)
        )
        transcripts = Transcripts(flags.show, run.spec)
        if flags.video:
            run.record_video(flags.video)
        scores = run.evaluate(flags.episodes, on_episode=transcripts)
    else:
        require(not (flags.video or flags.best), "--video and --best need --root_dir.")
        choices = Choices(flags.env, "ppo", seed=flags.seed, **task_and_gin(flags))
        with trust.no_code_from(named=choices.named_modules):
            table = GinTable(choices.resolve())
        transcripts = Transcripts(flags.show, table.spec)
        from scme_tf.runs.fixed_policies import evaluate_fixed_policy

        scores = evaluate_fixed_policy(flags.agent, table, flags.episodes, transcripts)
    print(*transcripts, json.dumps(scores), sep="\n\n")


def run() -> None:
    parser = Parser(__doc__)
    parser.add_root_dir("a run's folder", required=False)
    parser.add_argument("--agent", choices=["handcrafted", "random"], help="instead of --root_dir")
    parser.add_argument("--env", help="default: the run's own task")
    parser.add_argument("--episodes", type=count(1), metavar="N", help="default: as in training")
    parser.add_argument("--seed", type=count(0), metavar="N", help="default: the run's own")
    parser.add_best()
    parser.add_data_dir()
    parser.add_search_by()
    parser.add_show()
    parser.add_argument("--video", metavar="FILE", help="also write one episode as .mp4 or .gif")
    launch(parser, main)


if __name__ == "__main__":
    run()
