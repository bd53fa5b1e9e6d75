"""A trained policy as a SavedModel that needs only TensorFlow, or as TFLite."""

import json
import keyword
import re
import tempfile
from pathlib import Path

import tensorflow as tf
from tf_agents.policies import policy_saver
from tf_agents.specs import tensor_spec
from tf_agents.trajectories import PolicyStep, TimeStep, trajectory

from scme_tf.common.compilation import compiled
from scme_tf.common.errors import require
from scme_tf.common.tensors import Nest
from scme_tf.training import runtime
from scme_tf.training.checkpoints import writing
from scme_tf.training.migrations import FORMAT_VERSION
from scme_tf.training.model import Model

_RESERVED = ("self", "lstm_h", "lstm_c")


class _FreshSeeds:
    """Stands in for a `RandomStream`, so that each process that loads a policy draws its own."""

    def seed(self) -> tf.Tensor:
        # `tf.random.uniform` would build the run's global seed into the graph.
        return tf.raw_ops.RandomUniformInt(shape=[2], minval=0, maxval=2**31 - 1)


def input_names(observation_spec: Nest) -> list[str]:
    """Each tensor's key as a distinct Python name, which is what a signature needs."""
    is_keyed = isinstance(observation_spec, dict)
    keyed = observation_spec if is_keyed else {"observation": observation_spec}
    names: list[str] = []
    for path in tf.__internal__.nest.yield_flat_paths(keyed):
        name = re.sub(r"[^A-Za-z0-9]", "_", "_".join(map(str, path)))
        name = name if name[:1].isalpha() else f"key_{name}"
        while keyword.iskeyword(name) or name.lower() in [*map(str.lower, names), *_RESERVED]:
            name += "_"
        names.append(name)
    return names


def _batched(specs: Nest) -> Nest:
    return tf.nest.map_structure(lambda s: tf.TensorSpec([None, *s.shape], s.dtype), specs)


class _Policy:
    """The actor with the task's own actions, in the forms that an export offers."""

    def __init__(self, model: Model) -> None:
        self._actor, self._action_map = model.actor, model.action_map
        self.time_step_spec = tensor_spec.from_spec(model.time_step_spec)
        self.action_spec = tensor_spec.from_spec(model.action_map.task_spec)
        state = model.actor.initial_state(1)
        self.state_spec = {name: tf.TensorSpec(x.shape[1:], x.dtype) for name, x in state.items()}

    def signature(self, random: Nest = None) -> tf.types.experimental.ConcreteFunction:
        """Named observations and state in; `action` and the next state out."""
        spec = self.time_step_spec.observation
        names = [*input_names(spec), *self.state_spec]
        leaves = [*tf.nest.flatten(spec), *self.state_spec.values()]

        def serve(*inputs: tf.Tensor) -> dict[str, tf.Tensor]:
            count = len(inputs) - len(self.state_spec)
            state = dict(zip(self.state_spec, inputs[count:], strict=True))
            action, state = self._act(tf.nest.pack_sequence_as(spec, inputs[:count]), state, random)
            return {"action": action, **state}

        specs = [
            tf.TensorSpec([None, *s.shape], s.dtype, n) for s, n in zip(leaves, names, strict=True)
        ]
        return compiled(serve).get_concrete_function(*specs)

    def action(self, time_step: TimeStep, policy_state: Nest = ()) -> PolicyStep:
        state = self._actor.restart(policy_state or {}, time_step.is_first())
        action, state = self._act(time_step.observation, state, None)
        return PolicyStep(action, state or (), ())

    def _act(self, observation: Nest, state: dict, random: Nest) -> tuple[tf.Tensor, dict]:
        action, state = self._actor(observation, state, random)
        return self._action_map(action, tf.clip_by_value, tf.gather), state


def _module(model: Model, policy: _Policy) -> tf.Module:
    """What TF-Agents' `policy_loader` expects. It tracks variables only: layers save slowly."""
    module = tf.Module()
    module.model_variables = list(model.actor.variables)
    module.train_step = model.agent.train_step_counter
    module.get_train_step = compiled(lambda: tf.identity(module.train_step), input_signature=[])
    module.get_metadata = compiled(lambda: {}, input_signature=[])
    module.get_initial_state = compiled(
        lambda batch_size: model.actor.initial_state(batch_size) or (),
        input_signature=[tf.TensorSpec([], tf.int32, "batch_size")],
    )
    module.action = compiled(
        lambda time_step, policy_state=(): policy.action(time_step, policy_state)
    )
    module.action.get_concrete_function(*_batched((policy.time_step_spec, policy.state_spec or ())))
    return module


def write_saved_model(model: Model, path: Path, bindings: dict[str, str]) -> None:
    """Writes the policy, with the task's name and gin settings beside it in `environment.json`."""
    policy = _Policy(model)
    module = _module(model, policy)
    signatures = {"serving_default": policy.signature()}
    if model.actor.is_stochastic:
        signatures["sample"] = policy.signature(_FreshSeeds())
    if policy.state_spec:
        signatures["initial_state"] = module.get_initial_state.get_concrete_function()
    step_spec = PolicyStep(policy.action_spec, (), ())
    specs = {
        "collect_data_spec": trajectory.from_transition(
            policy.time_step_spec, step_spec, policy.time_step_spec
        ),
        "policy_state_spec": policy.state_spec or (),
    }
    settings = {name: value for name, value in bindings.items() if name.startswith("make_task.")}
    task = {
        "format_version": FORMAT_VERSION,
        "env": model.run.env,
        "settings": settings,
        "action_names": model.action_names,
    }
    if model.run.search_by:
        task["search_by"] = model.run.search_by
    with writing(path) as partial:
        tf.saved_model.save(module, str(partial), signatures)
        tensor_spec.to_pbtxt_file(str(partial / policy_saver.POLICY_SPECS_PBTXT), specs)
        (partial / "environment.json").write_text(json.dumps(task, indent=2) + "\n")


def write_tflite(model: Model, path: Path) -> None:
    """Writes `serving_default` with built-in operators only."""
    require(
        not model.actor.initial_state(1),
        "TFLite is for feed-forward policies, and this one has an LSTM.",
    )
    with tempfile.TemporaryDirectory() as folder:
        write_saved_model(model, Path(folder, "policy"), {})
        converter = tf.lite.TFLiteConverter.from_saved_model(
            f"{folder}/policy", ["serving_default"]
        )
        with runtime.silenced():
            content = converter.convert()
    with writing(path) as partial:
        partial.write_bytes(content)
