"""The PyDial dialogue benchmark (Casanueva et al. 2017) as a Gymnasium environment.

Importing this package registers `Dialogue-v0`. It does not load TensorFlow.
"""

import gymnasium

from .acts import Act
from .domain.catalogue import search_slots
from .domain.loading import BUILT_IN_DOMAINS, load_domain
from .domain.ontology import DomainError
from .environment import DialogueEnv, HandcraftedDialogue
from .manager import DialogueManager

__all__ = [
    "BUILT_IN_DOMAINS",
    "Act",
    "DialogueEnv",
    "DialogueManager",
    "DomainError",
    "HandcraftedDialogue",
    "load_domain",
    "search_slots",
]

# The environment enforces the order of calls and is checked by its tests, so it needs no wrappers.
gymnasium.register(
    "Dialogue-v0",
    entry_point="scme_tf.dialogue:DialogueEnv",
    order_enforce=False,
    disable_env_checker=True,
)
