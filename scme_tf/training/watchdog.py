"""Noticing a task that has stopped answering, at no cost to its steps."""

import collections
import logging
import os
import sys
import threading
import time
import traceback
from types import FrameType

from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.player import Player
from scme_tf.environments.tasks import make_task

NOTICE_SECONDS = 30

_log = logging.getLogger(__name__)
_WATCHED = (Player.reset, Player.step, GymnasiumEnvironment.render, GymnasiumEnvironment.close)
_CALLS = {function.__code__ for function in (*_WATCHED, make_task.__wrapped__)}


class _Watchdog(threading.Thread):
    """Looks at every thread's stack once a second, unless C code holds the interpreter's lock.

    Nothing can interrupt a call that is stuck in another thread or in C, so it ends the process,
    which loses no more than a kill does.
    """

    limit: int | None = None

    def run(self) -> None:
        waits: collections.Counter[FrameType] = collections.Counter()
        while True:
            time.sleep(1)
            calls = _calls_into_tasks()
            waits = collections.Counter({call: waits[call] + 1 for call in calls})
            for call, seconds in waits.items():
                self._judge(seconds, calls[call])

    def _judge(self, seconds: int, place: str) -> None:
        silence = f"The environment has not answered for {seconds} s, at {place}."
        if self.limit and seconds >= self.limit:
            _log.error("%s Stopping. If it is only slow, raise Run.timeout_seconds.", silence)
            os._exit(1)
        if self.limit and seconds == NOTICE_SECONDS:
            _log.warning("%s Waiting up to %s s.", silence, self.limit)


def _calls_into_tasks() -> dict[FrameType, str]:
    """Each call in progress, with the line that it has reached."""
    return {
        frame: f"{top.f_code.co_filename}, line {top.f_lineno}"
        for top in sys._current_frames().values()
        for frame, _ in traceback.walk_stack(top)
        if frame.f_code in _CALLS and frame.f_back and frame.f_back.f_code not in _CALLS
    }


_watchdog = _Watchdog(daemon=True)


def allow(seconds: int | None) -> None:
    """Sets this process's limit on one call into a task; None for no limit."""
    _watchdog.limit = seconds
    if not _watchdog.is_alive():
        _watchdog.start()
