"""The only module that touches gin's global table, which it swaps for a run's own."""

import contextlib
import copy
import functools
import importlib
import pkgutil
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, ClassVar, Self

import gin
from gin import config as internals

from scme_tf.common import gin_names, global_generators
from scme_tf.common.errors import MissingPackage, UsageError, require, short_message
from scme_tf.common.gin_names import OURS, Modules, home, is_ours
from scme_tf.runs import runtime
from scme_tf.runs.spec import RunSpec
from scme_tf.runs.values import GIVEN, Symbol, is_literal, replace_leaves
from scme_tf.tasks import make_task

_TASK_PACKAGES = ("scme_tf.tasks", "scme_tf.environments", "scme_tf.dialogue")

type Bindings = dict[tuple[str, str], dict[str, Any]]  # By scope and selector.


def _empty_table() -> dict[str, Any]:
    tables: dict[str, Any] = {name: {} for name in ("_CONFIG", "_OPERATIVE_CONFIG", "_SINGLETONS")}
    return tables | {"_IMPORTS": set(), "_CONFIG_IS_LOCKED": False}


class GinTable:
    """While this is entered, configurables see the spec's bindings, and nothing else.

    The caller's bindings and global random generators are put aside, and come back on leaving.
    Runs in several threads take turns.

    Args:
        spec: Its imports are made, and its bindings checked.
        skip_missing: What this process lacks, unless the user has just asked for it, is an error
            only once it is needed.
    """

    entered: ClassVar[GinTable | None] = None
    _turn = threading.RLock()

    def __init__(self, spec: RunSpec, skip_missing: bool = False) -> None:
        self.spec = spec
        self._table = _empty_table()
        self._generators = global_generators.states()
        self._in_sight = dict(spec.in_sight)
        self._missing: list[str] = []
        self._exits: list[contextlib.ExitStack] = []
        with self, blame_configuration():
            _register_ours()
            self._import(skip_missing)
            for name in sorted(spec.texts, key=spec.asked.__contains__):
                if not skip_missing or name in spec.asked:
                    gin.bind_parameter(self._key(name), self._value(name))
                elif _configurable(name.rpartition(".")[0]):
                    gin.bind_parameter(self._key(name), self._value_or_error(name))

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._turn)
            if GinTable.entered is not self:
                stack.enter_context(self._swapped())
            self._exits.append(stack.pop_all())
        return self

    def __exit__(self, *_: Any) -> None:
        self._exits.pop().close()

    def configured[T](self, target: Callable[..., T]) -> Callable[..., T]:
        """One of our plain functions or classes, called with the run's bindings."""
        return gin.get_configurable(target)

    def fill_in(self, defaults: RunSpec, yields_to: Mapping[str, str]) -> None:
        """Binds each default, unless its parameter or the one that it `yields_to` is bound."""
        self._in_sight = dict(defaults.in_sight) | self._in_sight

        def is_open(name: str) -> bool:
            key = internals.ParsedBindingKey.parse(self._key(name))
            bound = self._table["_CONFIG"].get(key.config_key, {})
            return key.arg_name not in bound and yields_to.get(key.arg_name) not in bound

        with self:
            added = defaults.where(is_open)
            self.spec |= added
            for name in added.texts:
                gin.bind_parameter(self._key(name), self._value(name))

    def used(self) -> RunSpec:
        """The settings of all that has been called so far, defaults too.

        Of other libraries' settings, only those that were bound: the rest are not ours to offer.
        """
        found, modules = {}, [*self.spec.imports]
        for (scope, selector), used in self._table["_OPERATIVE_CONFIG"].items():
            if selector in ("gin.macro", "gin.constant"):
                continue
            module = home(selector)
            if is_library(module):
                keys = (("", selector), (scope, selector))
                bound = [name for key in keys for name in self._table["_CONFIG"].get(key, ())]
                used = {name: value for name, value in used.items() if name in bound}
            elif _is_users(module) and module != "__main__":
                modules.append(module)
            found[scope, selector] = used
        return RunSpec.of(_named(found, modules), modules).as_stored()

    def require_imports(self) -> None:
        """A task may depend on a module in ways that no binding shows."""
        require(not self._missing, " ".join(self._missing))

    def complete(self) -> RunSpec:
        """What was used, and what was asked of users' configurables, which may be called later."""
        keys = {internals.ParsedBindingKey.parse(self._key(n)).config_key for n in self._asked()}
        asked = {key: self._table["_CONFIG"][key] for key in keys if _is_users(home(key[1]))}
        used = self.used()
        used = RunSpec.of(_named(asked, used.imports)) | used
        return used | self.spec.where(lambda name: name in used and name in dict(self.spec.given))

    def has_effect(self, name: str) -> bool:
        """Whether a binding, however its name is spelt, is in `complete`."""
        _, _, selector, parameter = internals.ParsedBindingKey.parse(self._key(name))
        used = self._table["_OPERATIVE_CONFIG"].items()
        is_used = any(key[1] == selector and parameter in values for key, values in used)
        return is_used or _is_users(home(selector))

    def task_bindings(self, pack: Callable[[Any, bool], Any]) -> Bindings:
        """Those that a task may use, for `adopt`.

        `pack` gets each value that is no literal, and whether gin would call it.
        """

        def convert(leaf: Any) -> Any:
            if not isinstance(leaf, internals.ConfigurableReference):
                value = leaf.value if isinstance(leaf, _Live) else leaf
                return leaf if is_literal(leaf) else pack(value, False)
            if leaf.configurable.selector == "gin.constant":
                return pack(copy.deepcopy(leaf), False)
            return pack(leaf.scoped_configurable_fn, leaf.evaluate)

        return {
            key: replace_leaves(values, convert)
            for key, values in self._table["_CONFIG"].items()
            if not is_ours(home(key[1])) or home(key[1]).startswith(_TASK_PACKAGES)
        }

    def _key(self, name: str) -> str:
        """A binding's name, made to say so if it means ours rather than a user's namesake."""
        owner, _, parameter = name.rpartition(".")
        return f"{self._as_seen(owner, name)}.{parameter}"

    def _as_seen(self, scoped_selector: str, binding: str) -> str:
        scope, slash, selector = scoped_selector.rpartition("/")
        return scope + slash + gin_names.as_seen(selector, self._in_sight.get(binding))

    def _asked(self) -> Collection[str]:
        return [
            n for n in self.spec.asked if n in self.spec and _configurable(n.rpartition(".")[0])
        ]

    @contextlib.contextmanager
    def _swapped(self) -> Iterator[None]:
        outer, generators = GinTable.entered, global_generators.states()
        theirs = {name: getattr(internals, name) for name in self._table}
        vars(internals).update(self._table)
        global_generators.set_states(self._generators)
        GinTable.entered = self
        try:
            with gin.config_scope(None):
                yield
        finally:
            GinTable.entered, self._generators = outer, global_generators.states()
            global_generators.set_states(generators)
            vars(internals).update(theirs)

    def _import(self, skip_missing: bool) -> None:
        for module in self.spec.modules:
            try:
                importlib.import_module(module)
            except (Exception, SystemExit) as error:
                if not (skip_missing and isinstance(error, ModuleNotFoundError)):
                    raise UsageError(f"Cannot import {module}: {error}") from None
                self._missing.append(f"Cannot import {module}: {error}.")

    def _value_or_error(self, name: str) -> Any:
        try:
            return self._value(name)
        except UsageError as error:
            return _Missing(" ".join([str(error), *self._missing]))

    def _value(self, name: str) -> Any:
        def convert(leaf: Any) -> Any:
            if not isinstance(leaf, Symbol):
                return leaf if is_literal(leaf) else _Live(leaf)
            if leaf.text.startswith(GIVEN):
                how = "env=..." if name == "Run.env" else f"settings={{{name!r}: ...}}"
                raise UsageError(
                    f"{name} was given in Python, as {leaf.name}, and a file cannot name that. "
                    f"Give it again, as in scme_tf.load(folder, {how})."
                )
            if leaf.text[0] == "%" and not internals._CONSTANTS.matching_selectors(leaf.text[1:]):
                raise UsageError(f"{name} uses the gin macro {leaf}, which nothing defines.")
            if leaf.text[0] == "@" and not _configurable(leaf.name):
                raise UsageError(f"{name} needs {leaf.name}, which no imported module defines.")
            if leaf.text[0] == "%":
                return internals.parse_value(leaf.text)
            selector, *call = leaf.text[1:].partition("()")
            return internals.parse_value(f"@{self._as_seen(selector, name)}{call[0]}")

        return replace_leaves(self.spec.get(name), convert)


class _Live:
    """A Python value in the table. Gin copies a value at each use, and gets this one itself."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __deepcopy__(self, _: Any) -> Any:
        from scme_tf.nn import networks

        is_network = isinstance(self.value, networks.layers.Layer)  # The caller's stays as it is.
        return networks.copy_with_weights(self.value) if is_network else self.value


class _Missing(str):
    """Stands in the table for a value that cannot be had, and says why if it is ever used."""

    def __deepcopy__(self, _: Any) -> Any:
        raise UsageError(str(self))


def adopt(bindings: Bindings) -> None:
    """For good, in a process that only plays one run's task."""
    internals._CONFIG.update(bindings)


def users_bindings() -> RunSpec:
    """What the caller has bound on configurables of their own, which their run may call."""

    def expand(leaf: Any) -> Any:
        is_macro = (
            isinstance(leaf, internals.ConfigurableReference) and "gin.macro" in leaf.selector
        )
        return replace_leaves(table[leaf.config_key]["value"], expand) if is_macro else leaf

    with GinTable._turn:
        table = internals._CONFIG
        bound = {key: values for key, values in table.items() if _is_users(home(key[1]))}
        return RunSpec.of(_named(replace_leaves(bound, expand), None))


def symbol_for(thing: Any) -> Symbol | None:
    """The reference to a class or function that gin knows."""
    known = callable(thing) and hasattr(thing, "__name__") and internals._inverse_lookup(thing)
    if not known:
        return None
    is_own = is_ours(known.selector)
    return Symbol(f"@{OURS + known.name if is_own else gin_names.spell(known.selector, None)}")


def home_of(symbol: Symbol) -> str | None:
    """The module that defines what a reference names, if any does."""
    known = _configurable(symbol.name)
    return home(known.selector) if known else None


@contextlib.contextmanager
def blame_configuration() -> Iterator[None]:
    """While objects are built from bindings, a wrong value is the likeliest cause of an error."""
    try:
        yield
    except UsageError as error:
        kind = MissingPackage if isinstance(error, ImportError) else UsageError
        raise kind(short_message(error)).with_traceback(error.__traceback__) from error.__cause__
    except (TypeError, ValueError, AttributeError, KeyError) as error:
        raise UsageError(f"Bad configuration: {short_message(error)}") from error


def _configurable(scoped_selector: str) -> Any:
    return internals._REGISTRY.get_match(scoped_selector.rpartition("/")[2])


def is_library(module: str) -> bool:
    return module.partition(".")[0] in ("tf_agents", "tensorflow", "tf_keras", "keras")


def _is_users(module: str) -> bool:
    return not is_library(module) and module.partition(".")[0] not in ("scme_tf", "gin")


def _named(table: dict[tuple[str, str], dict[str, Any]], modules: Modules) -> dict[str, Any]:
    """Gin's values as a spec holds them, under their shortest names with `modules` in sight."""

    def spell(scope: str, selector: str, given: str | None = None) -> str:
        return f"{scope}/{gin_names.spell(selector, modules, given)}".lstrip("/")

    def convert(leaf: Any) -> Any:
        if not isinstance(leaf, internals.ConfigurableReference):
            return leaf.value if isinstance(leaf, _Live) else leaf
        if repr(leaf).startswith("%"):
            return Symbol(repr(leaf))
        is_qualified = leaf.selector == OURS + leaf.configurable.name
        scope, selector = leaf.config_key
        name = spell(scope, selector, None if is_qualified else leaf.selector)
        return Symbol(f"@{name}{'()' * leaf.evaluate}")

    return {
        f"{spell(*key)}.{name}": replace_leaves(value, convert)
        for key, values in table.items()
        for name, value in values.items()
    }


@functools.cache
def _register_ours() -> None:
    """Agents, methods and networks are configurables, as TF-Agents' are. The rest know no gin."""
    runtime.import_quietly()
    for package in ("scme_tf.agents", "scme_tf.curiosity", "scme_tf.nn"):
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
            importlib.import_module(f"{package}.{module.name}")
    from scme_tf.runs.settings import RunSettings
    from scme_tf.training.evaluation import Evaluation
    from scme_tf.training.off_policy import OffPolicyLoop
    from scme_tf.training.on_policy import OnPolicyLoop

    gin.register("Run")(RunSettings)
    gin.register(Evaluation)
    gin.register(make_task, denylist=["name", "data_dir"])
    for loop in (OffPolicyLoop, OnPolicyLoop):
        gin.register(loop, denylist=["model"])
