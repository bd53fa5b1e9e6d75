"""What TF-Agents 0.19 needs on today's stack: Keras 2, and repairs for NumPy 2.

Nothing happens until TF-Agents is imported, so a program without it keeps its Keras 3.
"""

import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from scme_tf.common.errors import MissingPackage

INSTALL = "pip install --no-deps tf-agents==0.19.0"


def require_tf_agents() -> None:
    """Imports TF-Agents, which selects Keras 2, or says how to install it."""
    if importlib.util.find_spec("tf_agents") is None:
        raise MissingPackage(f"TF-Agents is not installed. Run: {INSTALL}")
    importlib.import_module("tf_agents")


def prepare_on_import() -> None:
    if "tf_agents" in sys.modules:
        _prepare()
    else:
        sys.meta_path.insert(0, _BeforeImport())


class _BeforeImport:
    """A finder that finds nothing, but is asked first."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "tf_agents":
            _prepare()


@functools.cache
def _prepare() -> None:
    import wrapt

    _select_keras_2()
    for module, repair in _REPAIRS.items():
        wrapt.register_post_import_hook(repair, module)


def _select_keras_2() -> None:
    """TensorFlow reads the flag as it loads. After that, its names have to be pointed anew."""
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    if (tf := sys.modules.get("tensorflow")) is None:
        return
    keras = importlib.import_module("tf_keras.api._v2.keras")
    for api in (tf, tf.compat.v2):
        vars(api)["keras"] = keras
        for name in ("initializers", "losses", "metrics", "optimizers"):
            setattr(api, name, getattr(keras, name))
    tf.compat.v1.keras = importlib.import_module("tf_keras.api._v1.keras")
    for name in [name for name in sys.modules if name.startswith("tensorflow.keras.")]:
        del sys.modules[name]
    sys.modules["tensorflow.keras"] = keras


def _restore_numpy_names(module: Any) -> None:
    """Gives one module a NumPy that still has `float_` and `reshape(newshape=)`."""
    np, module.np = module.np, ModuleType("numpy")
    vars(module.np).update(
        __getattr__=functools.partial(getattr, np),
        float_=np.float64,
        reshape=lambda array, newshape, **options: np.reshape(array, newshape, **options),
    )


def _let_int_take_an_array(module: Any) -> None:
    """`int` of an array with one element is an error now."""
    module.int = lambda value: int(module.np.asarray(value).item())


def _sample_small_arrays_widely(module: Any) -> None:
    """The sampler adds 1 to the upper bound, and 255 + 1 no longer outgrows `uint8`."""
    sample, np = module.sample_bounded_spec, module.np

    @functools.wraps(sample)
    def sample_bounded_spec(spec: Any, rng: Any) -> Any:
        if spec.dtype.kind not in "iu" or spec.dtype.itemsize == 8:
            return sample(spec, rng)
        return np.asarray(sample(spec.replace(dtype=np.int64), rng)).astype(spec.dtype)

    for home in (module, sys.modules["tf_agents.specs"]):
        vars(home)["sample_bounded_spec"] = sample_bounded_spec


def _sample_byte_tensors_widely(module: Any) -> None:
    """The same overflow, in the sampler of tensors."""
    sample, tf = module.sample_bounded_spec, module.tf

    @functools.wraps(sample)
    def sample_bounded_spec(spec: Any, *arguments: Any, **options: Any) -> Any:
        if spec.dtype != tf.uint8:
            return sample(spec, *arguments, **options)
        wide = module.BoundedTensorSpec(spec.shape, tf.int32, spec.minimum, spec.maximum)
        return tf.cast(sample(wide, *arguments, **options), tf.uint8)

    module.sample_bounded_spec = sample_bounded_spec


_REPAIRS: dict[str, Callable[[Any], None]] = {
    "gym.envs.classic_control.acrobot": _restore_numpy_names,
    "tf_agents.bandits.environments.ranking_environment": _restore_numpy_names,
    "tf_agents.environments.wrappers": _restore_numpy_names,
    "tf_agents.networks.categorical_projection_network": _let_int_take_an_array,
    "tf_agents.specs.array_spec": _sample_small_arrays_widely,
    "tf_agents.specs.tensor_spec": _sample_byte_tensors_widely,
}
