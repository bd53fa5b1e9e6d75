import json

import pytest

from scme_tf.dialogue import load_domain

RULES = {
    "type": "pub",
    "informable": {
        "area": ["north", "south", "east"],
        "food": ["thai", "greek", "crêpes", "fish, chips"],
        "price": ["low", "high"],
        "name": ["ash", "bay", "elm", "fir", "oak", "yew"],
    },
    "system_requestable": ["price", "area", "food"],
    "requestable": ["name", "area", "food", "price", "phone"],
}
TABLE = """name,area,food,price,phone
ash,north,thai,low,1
bay,north,thai,high,2
elm,north,greek,low,3
fir,south,crêpes,low,4
oak,south,"fish, chips",,5
"""


@pytest.fixture
def write_pubs(tmp_path):
    """Writes the domain `Pubs`, small enough to work through on paper, and returns its folder."""

    def write(edit_table=lambda table: table, **changed_rules):
        rules = {key: value for key, value in (RULES | changed_rules).items() if value is not None}
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        (folder / "Pubs-rules.json").write_text(json.dumps(rules))
        (folder / "Pubs.csv").write_bytes(edit_table(TABLE).encode())
        return folder

    return write


@pytest.fixture
def pubs(write_pubs):
    return load_domain("Pubs", write_pubs())


@pytest.fixture
def write(tmp_path):
    def write_table(text, encoding="utf-8"):
        path = tmp_path / f"shop{len(list(tmp_path.iterdir()))}.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write_table
