"""Putting off Ctrl-C until work is in a state that can be saved."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Lists SIGINT and SIGTERM as they come, and hands them to the program's handlers on leaving.

    A second Ctrl-C acts at once, as does a signal for which the program has no handler.
    """
    received: list[int] = []

    def note(number: int, frame: Any) -> None:
        if number == signal.SIGINT and number in received:
            handlers[number](number, frame)
        received.append(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [
        n for n in (signal.SIGINT, signal.SIGTERM) if is_main and callable(signal.getsignal(n))
    ]
    handlers: dict[int, Any] = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    for caught in received:
        handlers[caught](caught, None)
