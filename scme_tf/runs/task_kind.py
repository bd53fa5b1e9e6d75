"""What kind of task a run has, and the defaults that follow from that."""

import contextlib
import math
from pathlib import Path
from typing import NamedTuple

import gymnasium

from scme_tf.environments.hindsight import is_goal_conditioned
from scme_tf.runs import gin_files, gin_table
from scme_tf.runs.shipped import GIN_DIR
from scme_tf.runs.spec import RunSpec
from scme_tf.tasks import Family, family_of, make_task

SMALL_SIDES = range(16, 129)  # Above these, the dense layer of `pixel_encoder` grows too large.


def sees_a_small_image(env: gymnasium.Env) -> bool:
    space = env.observation_space
    shape = space.shape or ()
    if len(shape) < 2 or math.prod(shape) < SMALL_SIDES.start**2:
        return False  # Without loading TensorFlow.
    from scme_tf.environments.spaces import spec_of
    from scme_tf.nn.features import Features

    part = Features(spec_of(space)).shapes[0]
    return len(part) == 3 and all(side in SMALL_SIDES for side in part[:2])


TRAITS = {"pixels": sees_a_small_image, "goals": is_goal_conditioned}


class TaskKind(NamedTuple):
    """A task's family, its default agent, and the `traits` that have a gin file of their own."""

    family: Family
    agent: str
    traits: tuple[str, ...] = ()

    @classmethod
    def of(cls, spec: RunSpec) -> TaskKind:
        """Where the task's name does not tell, an environment is made to show what it is."""
        name = spec.task.name
        family = family_of(str(name))
        if not callable(name) and family.has_own_networks and family.default_agent:
            return cls(family, family.default_agent)
        known = gin_table.users_bindings() | spec.where(lambda name: not name.startswith("Sweep."))
        with gin_table.GinTable(known) as table, gin_table.blame_configuration():
            env = table.configured(make_task)(name, spec.task.data_dir)
            with contextlib.suppress(Exception):
                env.close()
        family = family_of(env) if callable(name) else family
        tests = {} if family.has_own_networks else TRAITS
        traits = tuple(trait for trait, holds in tests.items() if holds(env))
        return cls(family, family.default_agent or family.agent_for(env), traits)

    def defaults(self, agent: str, chosen: RunSpec) -> RunSpec:
        """The files for its traits, for the family, and for the family with this agent.

        A trait sets only what `chosen` leaves open, and gives no encoder in place of its layers.
        """

        def read(*names: str) -> RunSpec:
            paths = (GIN_DIR / f"environments/{name}.gin" for name in names)
            return gin_files.read(*filter(Path.exists, paths))

        general = read(*self.traits).where(
            lambda name: name not in chosen and name.replace(".encoder", ".hidden") not in chosen
        )
        return general | read(self.family.name, f"{self.family.name}-{agent}")
