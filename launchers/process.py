"""What a command does to its own process, and a library call must not."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any

import wrapt

from scme_tf.launchers import watchdog


class Terminated(KeyboardInterrupt):
    """SIGTERM, which then ends a run as Ctrl-C does."""


@contextlib.contextmanager
def prepared() -> Iterator[None]:
    """For a command's whole work. The working directory may be somebody else's run."""
    from scme_tf.runs import trust

    _prepare_imports()
    with trust.no_code_from(), _terminable():
        yield


def _prepare_imports() -> None:
    sys.path.append(os.getcwd())  # For the user's own tasks and methods.
    if "tf_agents" not in sys.modules:
        gc.set_threshold(1_000_000)  # Collecting would take a second of TensorFlow's import.
        wrapt.register_post_import_hook(_settle, "tf_agents")


def _settle(_: Any) -> None:
    """Spares the garbage collector the libraries' objects, and starts to watch for hangs."""
    gc.freeze()
    gc.set_threshold(20_000)
    watchdog.start()


@contextlib.contextmanager
def _terminable() -> Iterator[None]:
    def terminate(*_: Any) -> None:
        raise Terminated

    handlers = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: terminate}
    earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
