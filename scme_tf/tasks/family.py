"""What a family of tasks may define, and the family that a task belongs to."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium

from scme_tf.common.errors import UsageError
from scme_tf.environments.hindsight import is_goal_conditioned

type EnvMaker = Callable[..., gymnasium.Env]

NOISY_TV = "noisy-tv/"


class Task(NamedTuple):
    """What a run plays: a name, where its data lies, and its keyword arguments."""

    name: str | EnvMaker
    data_dir: str | None
    options: dict[str, Any]


class Family:
    """Plain Gymnasium tasks. Defining a subclass adds a family, which overrides what differs.

    Its defaults are in `gin/environments/NAME.gin`, where NAME is the class's, in lower case.

    Attributes:
        prefixes: Its tasks' names start with one of these, after any `module:`.
        modules: An environment given in Python belongs if it inherits from a class in these.
        default_agent: For when none is named. None leaves it to `agent_for`.
        has_own_networks: Whether its defaults hold whatever its tasks' spaces are.
        shares_a_scale: Whether the returns of its tasks can be averaged.
        can_chat: Whether its tasks have a `catalogue`.
        data_options: The options that say how to read the data, and so stay with it.
    """

    prefixes: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    default_agent: str | None = None
    has_own_networks = False
    shares_a_scale = False
    can_chat = False
    data_options: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def make(self, name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
        return gymnasium.make(name, disable_env_checker=True, **options)

    def adapt(self, env: gymnasium.Env) -> gymnasium.Env:
        """Wraps one of its environments, however that was made."""
        return env

    def agent_for(self, env: gymnasium.Env) -> str:
        """PPO, which explores best with our intrinsic rewards, unless hindsight can help SAC."""
        actions = env.action_space
        is_continuous = isinstance(actions, gymnasium.spaces.Box) and actions.low.dtype.kind == "f"
        return "sac" if is_continuous and is_goal_conditioned(env) else "ppo"

    def after_wrappers(self, env: gymnasium.Env) -> None:
        """Sees an environment once the user's wrappers are around it, if there are any."""

    def name_for_data(self, data_dir: str, options: dict[str, Any]) -> str | None:
        """The task that a user's data makes, if it needs no name."""
        return None

    def carry_over(self, trained: Task, asked: Task, has_own_data: bool) -> Task:
        """The task to test on, less what `asked` has inherited from `trained` and cannot use.

        `has_own_data` says that its `data_dir` was given, and not inherited.
        """
        return asked

    def describe_data(self, env: gymnasium.Env) -> dict[str, Any]:
        """What a run records of the task's data.

        Returns:
            Any of: a `checksum` of the data; its `meaning`, as named lists of text that a policy
            relies on; and a `summary` for the user.
        """
        return {}

    def catalogue(self, env: gymnasium.Env, task: Task) -> Any:
        """The `Catalogue` that an assistant would talk about, if people can talk to this task."""
        return None

    def handcrafted(self, env: gymnasium.Env) -> gymnasium.Env:
        """The environment, playing a fixed policy whatever action it is given."""
        raise UsageError("This task has no handcrafted policy. Dialogue tasks have one.")


def families(base: type[Family] = Family) -> list[Family]:
    """A subclass comes before the family that it refines."""
    return [family for kind in base.__subclasses__() for family in (*families(kind), kind())]


def family_of(task: str | gymnasium.Env) -> Family:
    """By a task's name or, for an environment that has none, by its class."""
    if isinstance(task, str):
        bare = task.removeprefix(NOISY_TV).rpartition(":")[2]
        return next((f for f in families() if bare.startswith(f.prefixes)), Family())
    homes = [kind.__module__ for kind in type(task.unwrapped).__mro__]
    return next((f for f in families() if any(h.startswith(f.modules) for h in homes)), Family())


def label_of(thing: Any) -> str:
    """The name of a task, a class, a function or another object, for results and messages."""
    if isinstance(thing, functools.partial):
        return label_of(thing.func)
    return thing if isinstance(thing, str) else getattr(thing, "__name__", type(thing).__name__)
