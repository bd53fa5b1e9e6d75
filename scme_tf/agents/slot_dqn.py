"""A dialogue Q-network with one set of weights for all slots, and so for all domains."""

import functools
from typing import Any

import gin
import numpy as np
import tensorflow as tf
from tf_agents.trajectories import TimeStep

from scme_tf.agents.actor import Learner
from scme_tf.agents.dqn import EpsilonGreedy, dqn
from scme_tf.agents.function_network import FunctionNetwork
from scme_tf.agents.slot_features import SlotFeatures
from scme_tf.common.errors import require, require_counts
from scme_tf.common.randomness import RandomStream
from scme_tf.common.tensors import Nest, size
from scme_tf.nn.networks import MLP


@gin.configurable(denylist=["layout"])
class SlotQFunction(tf.Module):
    """`[B, ...]` observations to `[B, A]` duelling action values (Wang et al. 2016).

    Each slot is encoded alone. The mean and the maximum over slots join the dialogue's own
    figures in a summary, which values the state and the global actions. A slot's encoding and
    the summary together value its request, confirm and select.

    Args:
        layout: The domain's `Layout`.
        slot_width: Units in each layer that runs once for every slot.
        width: Units in each of the others.
    """

    def __init__(self, layout: Any, slot_width: int = 32, width: int = 64) -> None:
        super().__init__()
        require_counts(slot_width=slot_width, width=width)
        self.observation_spec = {
            "state": tf.TensorSpec([len(layout.state_names)]),
            "mask": tf.TensorSpec([len(layout.actions)]),
        }
        self._view = SlotFeatures(layout)
        self._slots = len(layout.slot_actions)
        self.slot_encoder = MLP([slot_width])
        self.summary = MLP([width, width])
        self.global_head = MLP((), outputs=1 + len(layout.actions) - 3 * self._slots)
        self.from_summary, self.from_slot = MLP((), outputs=slot_width), MLP((), outputs=slot_width)
        self.slot_head = MLP((), outputs=3)

    def __call__(self, observation: Nest) -> tf.Tensor:
        view = self._view(observation)
        batch = size(view.dialogue, 0)

        def each_slot(network: MLP, values: tf.Tensor) -> tf.Tensor:
            outputs = network(tf.reshape(values, [-1, values.shape[-1]]))
            return tf.reshape(outputs, [batch, self._slots, outputs.shape[-1]])

        slots = each_slot(self.slot_encoder, view.slots)
        summary = self.summary(view.dialogue, tf.reduce_mean(slots, 1), tf.reduce_max(slots, 1))
        joined = tf.nn.relu(each_slot(self.from_slot, slots) + self.from_summary(summary)[:, None])
        of_slots = tf.reshape(each_slot(self.slot_head, joined), [batch, 3 * self._slots])
        overall = self.global_head(summary)
        advantages = tf.concat([of_slots, overall[:, 1:]], 1)
        legal = tf.cast(observation["mask"], tf.float32)
        legal /= tf.maximum(tf.reduce_sum(legal, 1, keepdims=True), 1.0)
        return overall[:, :1] + advantages - tf.reduce_sum(legal * advantages, 1, keepdims=True)


class SlotQNetwork(FunctionNetwork):
    """`SlotQFunction` as the `q_network` of a stock agent.

    The network reads the mask too, so the agent's splitter must leave it in:
    `lambda observation: (observation, observation["mask"])`.

    Args:
        layout: `env.unwrapped.domain.layout` of the Gymnasium environment.
        **widths: As for `SlotQFunction`.
        name: Ignored. TF-Agents passes one when it copies a network.
    """

    def __init__(self, layout: Any, name: str | None = None, **widths: int) -> None:
        require(hasattr(layout, "slot_actions"), f"Expected a domain's layout, not {layout!r}.")
        function = SlotQFunction(layout, **widths)
        super().__init__(function, function.observation_spec)


class PatientEpsilonGreedy(EpsilonGreedy):
    """While it explores, a `bye` before the user's own never counts as the best action.

    To a beginner that pays best, and one who always says it never sees a success to learn from.
    """

    def __init__(self, layout: Any, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._finished = layout.state_names.index("method/finished")
        self._is_bye = np.equal(layout.action_names, "bye")

    def explore(self, values: tf.Tensor, observation: Nest, random: RandomStream) -> tf.Tensor:
        goes_on = observation["state"][:, self._finished, None] <= 0.5
        return super().explore(tf.where(goes_on & self._is_bye, -1e20, values), observation, random)


@gin.register
def slot_dqn(
    time_step_spec: TimeStep, action_spec: Nest, progress: tf.Variable, task: Any
) -> Learner:
    """`dqn` with a `SlotQFunction` for the domain of a dialogue task."""
    layout = getattr(getattr(task.unwrapped, "domain", None), "layout", None)
    spec = time_step_spec.observation
    require(
        layout is not None and isinstance(spec, dict) and {"state", "mask"} <= spec.keys(),
        "slot-dqn is for dialogue tasks, such as dialogue/env3-Cafes. Elsewhere, use dqn.",
    )
    return dqn(
        time_step_spec,
        action_spec,
        progress,
        make_q_function=functools.partial(SlotQFunction, layout),
        make_actor=functools.partial(PatientEpsilonGreedy, layout),
    )
