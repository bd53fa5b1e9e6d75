import pytest

from scme_tf.training import commands
from scme_tf.training.config import Choices
from scme_tf.training.run_folder import RunFolder


@pytest.fixture
def train(tmp_path):
    """Trains in this process; returns the run's folder."""

    def run(*gin_params, name="run", **choices):
        commands.train(tmp_path / name, Choices(gin_params=gin_params, **choices))
        return RunFolder(tmp_path / name)

    return run
