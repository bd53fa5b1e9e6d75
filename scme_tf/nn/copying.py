"""Copying a Keras network object by object.

Keras copies a model through its configuration, which users' own layers often lack or leave
incomplete. Pickling in memory needs none, and lets us say what is copied and what is shared.
"""

import copy
import io
import pickle
import types
import weakref
from typing import Any

import tensorflow as tf
from tf_keras.src.engine.keras_tensor import KerasTensor
from tf_keras.src.engine.node import Node

# A functional model finds its way by the ids of its symbolic tensors, so those must stay.
_SHARED = (type, types.ModuleType, weakref.ref, KerasTensor, tf.distribute.Strategy)
_TRACED = ("train_function", "train_tf_function", "test_function", "predict_function")


def _holds_weights(cell: types.CellType) -> bool:
    contents = tf.nest.flatten(cell.cell_contents)
    return any(isinstance(value, tf.Module | tf.Variable) for value in contents)


def _with_empty_cells(kept: tuple[types.FunctionType]) -> types.FunctionType:
    [old] = kept
    cells = tuple(types.CellType() if _holds_weights(c) else c for c in old.__closure__ or ())
    return types.FunctionType(
        old.__code__, old.__globals__, old.__name__, old.__defaults__, cells, old.__kwdefaults__
    )


def _fill_cells(function: Any, contents: dict[int, Any]) -> None:
    for index, value in contents.items():
        function.__closure__[index].cell_contents = value


class _Copier(pickle.Pickler):
    """Leaves variables and shared objects out of the stream, in `kept`."""

    def __init__(self, stream: io.BytesIO, network: Any) -> None:
        super().__init__(stream)
        self.kept: dict[int, Any] = {}
        self._layers = {id(part) for part in (network, *network.submodules)}

    def persistent_id(self, value: Any) -> int | None:
        if id(value) not in self.kept:
            if isinstance(value, tf.Variable):
                self.kept[id(value)] = copy.deepcopy(value)
            elif self._is_shared(value):
                self.kept[id(value)] = value
        return id(value) if id(value) in self.kept else None

    def _is_shared(self, value: Any) -> bool:
        if isinstance(value, Node):  # Some lead on to other models that use these layers.
            return id(value.layer) not in self._layers
        if isinstance(value, types.FunctionType):
            return not any(map(_holds_weights, value.__closure__ or ()))
        return isinstance(value, _SHARED)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, tf.keras.Model):
            return object.__new__, (type(value),), value.__getstate__() | dict.fromkeys(_TRACED)
        if isinstance(value, types.FunctionType):  # Such as `lambda x: self.dense(x)`.
            original = (value,)
            self.kept[id(original)] = original
            cells = enumerate(value.__closure__ or ())
            contents = {index: c.cell_contents for index, c in cells if _holds_weights(c)}
            return _with_empty_cells, (original,), contents, None, None, _fill_cells
        return NotImplemented


def copy_objects[T](network: T) -> T:
    """The same layers, settings and values in new objects and variables."""
    stream = io.BytesIO()
    copier = _Copier(stream, network)
    copier.dump(network)

    class Reader(pickle.Unpickler):
        def persistent_load(self, key: int) -> Any:
            return copier.kept[key]

    return Reader(io.BytesIO(stream.getvalue())).load()
