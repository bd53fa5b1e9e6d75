"""The flags and the error handling that the commands share."""

import argparse
import contextlib
import csv
import dataclasses
import logging as python_logging
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from absl import app, logging
from absl.flags import argparse_flags

from scme_tf.common.errors import UsageError, short_message
from scme_tf.training.config import Choices


class Parser(argparse_flags.ArgumentParser):
    def __init__(self, description: str | None) -> None:
        super().__init__(description=description, allow_abbrev=False)
        self.register("type", None, _not_empty)  # As an unset shell variable would leave a flag.
        self.add_argument(
            "--gin_file",
            dest="gin_files",
            action="append",
            default=[],
            metavar="FILE",
            help="a gin file, applied after the other flags; repeatable",
        )
        self.add_argument(
            "--gin_param",
            dest="gin_params",
            action="append",
            default=[],
            metavar="BINDING",
            help="a binding such as Curiosity.weight=0.1, applied last; repeatable",
        )

    def add_root_dir(self, description: str, required: bool = True) -> None:
        self.add_argument("--root_dir", required=required, metavar="DIR", help=description)

    def add_data_dir(self) -> None:
        self.add_argument(
            "--data_dir",
            metavar="PATH",
            help="a PyDial checkout, a folder of dialogue domains, or a table to search",
        )

    def add_search_by(self) -> None:
        self.add_argument(
            "--search_by",
            type=_columns,
            metavar="A,B",
            help="the columns that users search by, to make a domain of the table at --data_dir",
        )

    def add_budget(self) -> None:
        budget = self.add_mutually_exclusive_group()
        budget.add_argument("--episodes", type=count(1), metavar="N", help="train for N episodes")
        budget.add_argument("--steps", type=count(1), metavar="N", help="train for N steps")

    def add_show(self) -> None:
        self.add_argument(
            "--show", type=count(0), default=0, metavar="N", help="print N test dialogues"
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See --help.\n")


def _not_empty(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("must not be empty")
    return text


def _columns(text: str) -> tuple[str, ...]:
    """Reads one line of CSV, so that a name in double quotes can hold a comma."""
    from scme_tf.dialogue import search_slots

    try:
        return search_slots(next(csv.reader([text], skipinitialspace=True)))
    except (ValueError, csv.Error) as error:
        raise argparse.ArgumentTypeError(str(error).removeprefix("search_by ")) from None


def count(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        with contextlib.suppress(ValueError):
            if int(text) >= minimum:
                return int(text)
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {minimum}")

    return parse


def choices_from(flags: argparse.Namespace, **changes: object) -> Choices:
    given = {field.name: getattr(flags, field.name, None) for field in dataclasses.fields(Choices)}
    return Choices(**{**given, **changes})  # type: ignore[arg-type]


def launch(
    parser: argparse.ArgumentParser, main: Callable[[argparse.Namespace], int | None]
) -> None:
    """Runs a command. A user's mistake gets a message; `--verbosity=1` adds the traceback."""

    def guarded(flags: argparse.Namespace) -> int | None:
        sys.path.append(os.getcwd())  # For the user's own tasks and methods.
        wants_traceback = logging.level_debug()
        logging.get_absl_handler().setFormatter(python_logging.Formatter("%(message)s"))
        logging.set_verbosity(logging.WARNING)
        python_logging.getLogger("scme_tf").setLevel(python_logging.INFO)
        try:
            return main(flags)
        except (UsageError, OSError) as error:
            if wants_traceback:
                raise
            print(f"{parser.prog}: {short_message(error)}", file=sys.stderr)
            return 1
        except KeyboardInterrupt as stop:
            number = getattr(stop, "signal_number", None)
            saved = " and saved. The same command continues" if number else ""
            print(f"{parser.prog}: stopped{saved}.", file=sys.stderr)
            return 128 + (number or 2)

    app.run(guarded, flags_parser=lambda argv: parser.parse_args(argv[1:]))
