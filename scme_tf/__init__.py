"""Curiosity-driven exploration for TF-Agents.

Public names load on first use, so that `scme_tf.dialogue` works without TensorFlow.
"""

import importlib
from typing import Any

from scme_tf.common.tf_agents_support import prepare_on_import, require_tf_agents

__version__ = "0.5.0"

_HOMES = {
    "SCME": "curiosity.scme",
    "SCMEMI": "curiosity.scme",
    "SCMEPlus": "curiosity.scme_plus",
    "ICM": "curiosity.icm",
    "VIME": "curiosity.vime",
    "RND": "curiosity.rnd",
    "E3B": "curiosity.e3b",
    "Curiosity": "curiosity.base",
    "Transitions": "curiosity.transitions",
    "CuriousAgent": "agents.curious_agent",
    "ActorCriticAgent": "agents.actor_critic",
    "SlotQNetwork": "agents.slot_dqn",
    "CuriosityWrapper": "environments.curiosity_wrapper",
    "GymnasiumEnvironment": "environments.gymnasium_adapter",
    "UsageError": "common.errors",
}
__all__ = list(_HOMES)

prepare_on_import()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name != "UsageError":
        require_tf_agents()
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
