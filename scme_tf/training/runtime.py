"""The process around a run: TensorFlow's start-up, its threads, and signals."""

import contextlib
import functools
import gc
import importlib
import os
import platform
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

from scme_tf.common.tf_agents_support import require_tf_agents

# These two passes take a third of the time to compile our many small kernels, and gain nothing.
_QUICK_TO_COMPILE = (
    "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling,xla_cpu_disable_slp_vectorizer"
)


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Hides what TensorFlow prints, from C++ too, unless `TF_CPP_MIN_LOG_LEVEL` asks for it."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        yield
        return
    with open(os.devnull, "w") as nowhere:
        standard_error = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


def import_quietly() -> None:
    """Also spares the garbage collector the libraries' objects, which cost it over a second."""
    if sys.modules.get("tf_agents"):
        return
    os.environ.setdefault("XLA_FLAGS", _QUICK_TO_COMPILE)
    if platform.machine() == "x86_64":  # Off by default without AVX-512, yet convolutions gain.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    gc.disable()
    try:
        with silenced():
            require_tf_agents()
        sys.modules["tensorflow"].get_logger().setLevel("ERROR")
        gc.freeze()
        gc.set_threshold(20_000)
    finally:
        gc.enable()


def use_threads(count: int) -> None:
    """Small networks gain nothing from more threads, and lose time to their spinning."""
    threading_options = importlib.import_module("tensorflow").config.threading
    with contextlib.suppress(RuntimeError):  # A program that has run TensorFlow keeps its own.
        threading_options.set_intra_op_parallelism_threads(count)
        threading_options.set_inter_op_parallelism_threads(1)


@functools.cache
def start_xla_quietly() -> None:
    """TensorFlow 2.19 announces XLA's first use whatever the log level."""
    tf = importlib.import_module("tensorflow")
    with silenced():
        tf.function(tf.negative, jit_compile=True, autograph=False)(tf.ones([]))


class Stopped(KeyboardInterrupt):
    """A signal ended the run, after it had been saved."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Collects Ctrl-C and SIGTERM in a list, so that a run can save first. A second Ctrl-C acts."""
    received: list[int] = []

    def note(number: int, _: Any) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    handlers = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
