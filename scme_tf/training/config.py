"""From the choices on a command line to a parsed gin configuration."""

import contextlib
import dataclasses
import difflib
import importlib
import importlib.util  # gin's file lookup needs this to be loaded.
import logging
import re
import tokenize
from collections.abc import Iterator, Sequence
from pathlib import Path

import gin

from scme_tf.common.errors import UsageError, require
from scme_tf.environments.names import family_of
from scme_tf.training import runtime
from scme_tf.training.migrations import FORMAT_VERSION, upgrade, version_of
from scme_tf.training.run import Run
from scme_tf.training.run_folder import RunFolder, read_bindings

DEFAULT_ENV, DEFAULT_AGENT, DEFAULT_CURIOSITY = "dialogue/env3-Cafes", "dqn", "scme-plus"
_ONE_LINE = 100_000  # A line length at which gin wraps no value.
_GIN_ERRORS = (ValueError, TypeError, SyntaxError, OSError, ImportError, tokenize.TokenError)

_PACKAGE = Path(__file__).resolve().parents[1]
GIN_DIR = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "gin"
gin.add_config_file_search_path(str(GIN_DIR))

_CONFIGURABLE_MODULES = (
    *(f"agents.{name}" for name in ("actor_critic", "dqn", "ppo", "slot_dqn")),
    *(f"curiosity.{path.stem}" for path in sorted(_PACKAGE.glob("curiosity/[a-z]*.py"))),
    *(f"training.{name}" for name in ("evaluation", "off_policy", "on_policy")),
    "nn.pixel_encoder",
    "environments.tasks",
)


def default_agent(env: str) -> str:
    return "ppo" if family_of(env) == "mario" else DEFAULT_AGENT


def shipped(kind: str) -> list[str]:
    """The short names in one folder of gin files."""
    return sorted(path.stem for path in (GIN_DIR / kind).glob("*.gin"))


def find_file(name: str, kind: str = "") -> Path:
    """A shipped file by its short name or its path under `gin/`, or a user's file by its path."""
    if kind and not name.endswith(".gin"):
        known = shipped(kind)
        close = "".join(
            f" Did you mean {m}?" for m in difflib.get_close_matches(name.lower(), known, 1)
        )
        noun = {"agents": "agent", "curiosity": "curiosity method"}[kind]
        require(name in known, f"Unknown {noun} {name!r}. Choose from {', '.join(known)}.{close}")
        return GIN_DIR / kind / f"{name}.gin"
    for path in (Path(name), GIN_DIR / name):
        if path.is_file():
            return path.resolve()
    raise UsageError(f"Cannot find the gin file {name}.")


@dataclasses.dataclass(frozen=True)
class Choices:
    """The flags of `scme-train`. None leaves a choice at its default."""

    env: str | None = None
    agent: str | None = None
    curiosity: str | None = None
    seed: int | None = None
    episodes: int | None = None
    steps: int | None = None
    data_dir: str | None = None
    gin_files: Sequence[str] = ()
    gin_params: Sequence[str] = ()
    search_by: Sequence[str] | None = None

    @property
    def default_env(self) -> str:
        """A table lends its name to the task."""
        is_table = self.data_dir and self.search_by
        return f"dialogue/env3-{Path(str(self.data_dir)).stem}" if is_table else DEFAULT_ENV

    def check_data_is_used(self, was_named: bool) -> None:
        """Unless the task was named, it is a built-in one, and the user's data would be ignored."""
        require(
            was_named or not self.data_dir or self.search_by,
            "--data_dir needs --env=dialogue/env3-DOMAIN, or --search_by if it is a table.",
        )

    def defaults(self) -> list[Path | str]:
        """The agent's file, its environment family's, the pair's, then the method's."""
        env = self.env or DEFAULT_ENV
        family = family_of(env)
        agent = find_file(self.agent or default_agent(env), "agents")
        method = find_file(self.curiosity or DEFAULT_CURIOSITY, "curiosity")
        optional = [GIN_DIR / f"environments/{n}.gin" for n in (family, f"{family}-{agent.stem}")]
        return [f"Run.env = {self.default_env!r}", agent, *filter(Path.exists, optional), method]

    def overrides(self) -> list[Path | str]:
        """The other flags as bindings, then the user's own gin."""
        values = {name: getattr(self, name) for name in ("env", "seed", "episodes", "steps")}
        values["data_dir"] = self.data_dir and str(Path(self.data_dir).expanduser().resolve())
        values["search_by"] = self.search_by
        flags = [f"Run.{name} = {value!r}" for name, value in values.items() if value is not None]
        return [*flags, *map(find_file, self.gin_files), *self.gin_params]


def parse(*sources: Path | str, skip_unknown: bool = False) -> None:
    """Applies gin files and single bindings, in order."""
    logging.disable(logging.ERROR)  # gin logs an error for each folder that lacks an included file.
    try:
        for source in sources:
            try:
                text = source.read_text("utf-8-sig") if isinstance(source, Path) else source
                gin.parse_config(upgrade(text, version_of(text)), skip_unknown)
            except _GIN_ERRORS as error:
                cause = re.split(
                    r"\n\s*In (?:bindings|file)", getattr(error, "msg", None) or str(error)
                )[0]
                hint = " Text needs quotes." if isinstance(error, SyntaxError) else ""
                where = "config.gin" if version_of(str(source)) else source
                raise UsageError(f"Bad gin in {where}: {cause.rstrip('.')}.{hint}") from None
    finally:
        logging.disable(logging.NOTSET)


def load(*sources: Path | str) -> Run:
    """Replaces the present configuration, and sets TensorFlow up for the run."""
    runtime.import_quietly()
    for module in _CONFIGURABLE_MODULES:
        importlib.import_module(f"scme_tf.{module}")
    gin.clear_config()
    parse(*sources)
    with blame_configuration():
        run = Run()  # type: ignore[call-arg]
    runtime.use_threads(run.threads)
    from scme_tf.training import watchdog  # It needs TF-Agents.

    watchdog.allow(run.timeout_seconds)
    return run


def configure(choices: Choices) -> Run:
    """Refuses gin that contradicts a flag, since the run would not be the one asked for."""
    flags = dataclasses.replace(choices, gin_files=(), gin_params=())
    asked = load(*flags.defaults(), *flags.overrides())
    run = load(*choices.defaults(), *choices.overrides())
    for name in ("env", "agent", "curiosity", "seed", "episodes", "steps", "data_dir", "search_by"):
        fields = [name, "agent_name"] if name == "agent" else [name]
        require(
            getattr(choices, name) is None
            or all(getattr(run, f) == getattr(asked, f) for f in fields),
            f"A gin file or binding sets Run.{name} differently from --{name}. Remove one of them.",
        )
    choices.check_data_is_used(was_named=bool(choices.env) or run.env != DEFAULT_ENV)
    if family_of(run.env) != family_of(asked.env):  # The user's own gin chose the task.
        return configure(dataclasses.replace(choices, env=run.env))
    return run


def configure_for(folder: RunFolder, choices: Choices) -> Run:
    """As `configure`, but a run that an earlier release began keeps that release's defaults."""
    if folder.config.exists() and folder.format_version() < FORMAT_VERSION:
        asked = configure(choices)
        no_budget = ["Run.episodes = None", "Run.steps = None"] * bool(
            asked.episodes or asked.steps
        )
        load(folder.config_text(), *no_budget, *choices.overrides())
        run = load(upgrade(gin.config_str(_ONE_LINE), folder.format_version()))
        named = ["agent_name"] * bool(choices.agent)
        named += ["curiosity", "curiosity_name"] * bool(choices.curiosity)
        if all(getattr(run, name) == getattr(asked, name) for name in named):
            return run
    return configure(choices)


@contextlib.contextmanager
def blame_configuration() -> Iterator[None]:
    """While objects are built from bindings, a wrong value is the likeliest cause of an error."""
    try:
        yield
    except UsageError:
        raise
    except (TypeError, ValueError, AttributeError) as error:
        raise UsageError(f"Bad configuration: {error}") from error


def operative_text() -> str:
    """Every value that the objects built so far have used, one to a line."""
    return re.sub(r"(?m)^# =+\n", "", gin.operative_config_str(_ONE_LINE))


def explicit_names() -> set[str]:
    """The parameters that some file or flag has bound."""
    return set(read_bindings(gin.config_str(_ONE_LINE)))
