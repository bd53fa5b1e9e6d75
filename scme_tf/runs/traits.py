"""Defaults that follow from a task's spaces, which are known only once it has been made."""

from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.hindsight import is_goal_conditioned
from scme_tf.nn.features import Features
from scme_tf.runs import gin_files
from scme_tf.runs.gin_table import GinTable
from scme_tf.runs.shipped import GIN_DIR

SMALL_SIDES = range(16, 129)  # Above these, the dense layer of `pixel_encoder` grows too large.


def _sees_one_small_image(probe: GymnasiumEnvironment) -> bool:
    match Features(probe.observation_spec()).shapes:
        case [(rows, columns, _)]:
            return rows in SMALL_SIDES and columns in SMALL_SIDES
    return False


def fill_in(table: GinTable, probe: GymnasiumEnvironment) -> None:
    """Binds what nothing else has. An encoder would replace `hidden`, so it yields to that too."""
    traits = {
        "pixels": _sees_one_small_image(probe),
        "goals": is_goal_conditioned(probe.players[0].env),
    }
    files = [GIN_DIR / f"traits/{trait}.gin" for trait, holds in traits.items() if holds]
    table.fill_in(gin_files.read(*files), yields_to={"encoder": "hidden"})
