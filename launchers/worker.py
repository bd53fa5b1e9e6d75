"""A process that does a sweep's runs, so that a crash or a hang fails one run only."""

import contextlib
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from multiprocessing.connection import Connection, Pipe

from scme_tf.experiments.sweep import Job, execute
from scme_tf.launchers import process

SETUPS_PER_PROCESS = 20  # XLA never frees what it has compiled, about 75 MB for each.

_DIED = "Its worker process died, or was ended because the task hung."


class Worker:
    """Starts its process when needed. Dask's workers may not use `multiprocessing` for that."""

    def __init__(self) -> None:
        self._process: subprocess.Popen | None = None
        self._setups: set[object] = set()

    def execute(self, job: Job, patience: float = 0.0) -> str | None:
        """As `sweep.execute`."""
        if not self._process or len(self._setups | {job.setup}) > SETUPS_PER_PROCESS:
            self._restart()
        self._setups.add(job.setup)
        try:
            self._connection.send((job, patience))
            return self._connection.recv()
        except EOFError, OSError:
            self.close()
            return _DIED

    def terminate(self) -> None:
        """Its run saves before it stops."""
        if running := self._process:
            running.terminate()

    def close(self) -> None:
        if self._process:
            self._connection.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(30)  # To save a run that was stopped, and to tidy up.
            self._process.communicate()
            self._process, self._setups = None, set()

    def _restart(self) -> None:
        self.close()
        self._connection, theirs = Pipe()
        with theirs:
            line = [
                sys.executable,
                "-P",
                "-m",
                __name__,
                str(theirs.fileno()),
                json.dumps(sys.path),
            ]
            self._process = subprocess.Popen(
                line, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()], process_group=0
            )


def _serve(connection: Connection) -> None:
    def follow_parent() -> None:
        os.read(0, 1)  # The parent never writes, so this returns only once it has gone.
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # It writes to the terminal from the background.
    logging.basicConfig(format="%(message)s")
    with contextlib.suppress(EOFError, KeyboardInterrupt), process.prepared():
        while True:
            connection.send(execute(*connection.recv()))


if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[2])
    _serve(Connection(int(sys.argv[1])))
