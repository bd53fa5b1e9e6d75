"""Curiosity-driven exploration for TF-Agents.

Public names load on first use, so that `scme_tf.dialogue` works without TensorFlow.
"""

import importlib
import os
import sys
from typing import Any

__version__ = "0.4.1"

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

# TF-Agents needs Keras 2. The flag selects it unless TensorFlow is loaded already.
os.environ["TF_USE_LEGACY_KERAS"] = "1"
if "tensorflow" in sys.modules:
    _keras = importlib.import_module("tf_keras.api._v2.keras")
    sys.modules["tensorflow"].keras = sys.modules["tensorflow.keras"] = _keras  # type: ignore[attr-defined]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
