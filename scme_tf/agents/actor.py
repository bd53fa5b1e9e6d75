"""How the training loops and the export choose actions."""

import abc
from typing import NamedTuple

import tensorflow as tf
from tf_agents.agents import tf_agent

from scme_tf.common.masks import mask_key
from scme_tf.common.randomness import RandomStream
from scme_tf.common.tensors import Nest
from scme_tf.nn.features import Features


def keep_legal(scores: tf.Tensor, observation: Nest) -> tf.Tensor:
    """Lowers the `[..., A]` scores of masked actions to a huge but finite negative number."""
    key = mask_key(observation)
    return scores if key is None else tf.where(tf.cast(observation[key], tf.bool), scores, -1e30)


class Actor(tf.Module, abc.ABC):
    """A network's way of acting. Unlike a `TFPolicy`, it draws from state that can be saved.

    Attributes:
        features: Encodes observations.
        is_stochastic: Whether exploring samples from the learnt policy itself.
    """

    features: Features
    is_stochastic: bool

    def initial_state(self, batch_size: int | tf.Tensor) -> dict[str, tf.Tensor]:
        """`[B, ...]` state at the start of an episode; empty for a feed-forward network."""
        return {}

    @abc.abstractmethod
    def __call__(
        self, observation: Nest, state: dict[str, tf.Tensor], random: RandomStream | None = None
    ) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        """`[B, ...]` actions and the next state: greedy, or exploring if `random` is given."""

    def restart(self, state: dict[str, tf.Tensor], is_first: tf.Tensor) -> dict[str, tf.Tensor]:
        """Clears the state of those of B episodes that have just begun."""
        return {name: tf.where(is_first[:, None], 0.0, value) for name, value in state.items()}


class Learner(NamedTuple):
    """What an agent's builder returns: the agent, and the actor that shares its network."""

    agent: tf_agent.TFAgent
    actor: Actor
