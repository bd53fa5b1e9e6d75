"""Many runs: a grid becomes a list of specs, and each is run in a folder of its own."""

from scme_tf.experiments.sweep.execution import execute
from scme_tf.experiments.sweep.grid import Job, plan
from scme_tf.experiments.sweep.record import Outcome, run_sweep

__all__ = ["Job", "Outcome", "execute", "plan", "run_sweep"]
