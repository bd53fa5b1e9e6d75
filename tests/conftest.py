import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def dialogue_data():
    folder = os.environ.get("SCME_DIALOGUE_DATA")
    if not folder:
        pytest.skip("SCME_DIALOGUE_DATA does not name a folder with pydial-data/ and reference/")
    return Path(folder)
