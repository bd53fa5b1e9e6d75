"""The edge: flags, gin files and keyword arguments become a `RunSpec`."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scme_tf.common.errors import require
from scme_tf.common.gin_names import OURS
from scme_tf.runs import gin_files, gin_table, migrations, mixing
from scme_tf.runs.gin_files import find_file
from scme_tf.runs.mixing import Method
from scme_tf.runs.shipped import DEFAULT_CURIOSITY, DEFAULT_ENV, GIN_DIR, shipped
from scme_tf.runs.spec import RunSpec
from scme_tf.runs.values import Symbol, plain, replace_leaves
from scme_tf.tasks import EnvMaker, Family, families, family_of, make_task

NAMED_BY = {
    "agent": ("Run.agent", "Run.agent_name", "Run.loop"),
    "curiosity": ("Run.curiosity", "Run.curiosity_name"),
}


@dataclasses.dataclass(frozen=True)
class Choices:
    """The arguments of `train`, which has their meanings. None leaves a choice at its default."""

    env: str | EnvMaker | None = None
    agent: str | Path | None = None
    curiosity: Method | Sequence[Method] | None = None
    seed: int | None = None
    episodes: int | None = None
    steps: int | None = None
    data_dir: str | Path | None = None
    options: Mapping[str, Any] | None = None
    settings: Mapping[str, Any] | None = None
    gin_files: Sequence[str | Path] = ()
    gin_params: Sequence[str] = ()
    init_from: str | Path | None = None
    env_processes: int | None = None

    def __post_init__(self) -> None:
        require(
            isinstance(self.env, str | None) or callable(self.env),
            "env must be an id, an Env class or a function that makes one, such as "
            f"`lambda: gymnasium.make(...)`, as a run needs several. It is {self.env!r}.",
        )
        for name in ("options", "settings"):
            table = getattr(self, name) or {}
            is_named = isinstance(table, Mapping) and all(isinstance(key, str) for key in table)
            require(is_named, f"{name} must be a dict of names and values, not {table!r}.")
        for name in self.settings or ():
            require(
                re.fullmatch(r"[\w./]+\.\w+", name),
                f"A setting's name is like 'Curiosity.weight', and {name!r} is not.",
            )
        for name in ("gin_files", "gin_params"):
            require(isinstance(getattr(self, name), list | tuple), f"{name} must be a list.")

    @property
    def default_env(self) -> str:
        """The user's data may lend its name to the task."""
        _, data_dir, options = self.over(RunSpec()).task
        names = (family.name_for_data(data_dir, options) for family in families() if data_dir)
        return next(filter(None, names), DEFAULT_ENV)

    def check_data_is_used(self, was_named: bool) -> None:
        """Unless the task was named, it is a built-in one, and the user's data would be ignored."""
        require(
            was_named or not self.data_dir or self.default_env != DEFAULT_ENV,
            "--data_dir needs --env=dialogue/env3-DOMAIN, or --search_by if it is a table.",
        )

    def flags(self) -> RunSpec:
        values = {name: plain(getattr(self, name)) for name in ("env", "seed", "episodes", "steps")}
        for name in ("episodes", "steps"):  # As in steps=1e5.
            if isinstance(values[name], float) and values[name].is_integer():
                values[name] = int(values[name])
        for name in ("data_dir", "init_from"):
            path = getattr(self, name)
            values[name] = path and str(Path(path).expanduser().resolve())
        return RunSpec.of({f"Run.{name}": v for name, v in values.items() if v is not None})

    @property
    def sources(self) -> list[Path | str]:
        return [*map(find_file, self.gin_files), *self.gin_params]

    @property
    def named_modules(self) -> list[str]:
        """Those that the user names, unlike those that a stored run's `config.gin` does."""
        own = [s for s in self.sources if isinstance(s, str) or not gin_files.is_stored(s)]
        files = (self.agent, *mixing.parts_of(self.curiosity))
        own += [
            find_file(name)
            for name in files
            if isinstance(name, str | Path) and str(name).endswith(".gin")
        ]
        return (gin_files.read(*own) | self.flags()).modules

    def own_gin(self) -> RunSpec:
        """The gin files, the single bindings, the settings, and then `env_processes`."""
        spec = gin_files.read(*self.sources)
        processes = {} if self.env_processes is None else {"Run.env_processes": self.env_processes}
        return spec | _from_python({**(self.settings or {}), **processes})

    def over(self, spec: RunSpec) -> RunSpec:
        """Another spec with these choices applied, apart from the agent and the method."""
        own = (self.flags() | self.own_gin()).as_asked()
        changed = migrations.move_the_search_columns(spec | own)
        if not (self.options or own.get("Run.search_by")):
            return changed
        changed = changed.with_options(replace_leaves(dict(self.options or {}), plain))
        return changed | changed.where("make_task.options".__eq__).as_asked()

    def resolve(self) -> RunSpec:
        """The agent's file, its family's, the pair's and the method's, with the choices on top."""
        asked = self.over(RunSpec.of({"Run.env": self.default_env}))
        self.check_data_is_used(was_named="Run.env" in asked.asked)
        require(
            not self.data_dir or Path(self.data_dir).expanduser().exists(),
            f"The data at {self.data_dir} does not exist. Give its place with --data_dir.",
        )
        family, agent = _family_and_agent(asked, self.agent or _shipped_agent(asked))
        agent_file = find_file(agent, "agents")
        names = (family.name, f"{family.name}-{agent_file.stem}")
        optional = filter(Path.exists, (GIN_DIR / f"environments/{name}.gin" for name in names))
        defaults = gin_table.users_bindings() | self._chosen("agent", agent_file)
        defaults |= gin_files.read(*optional)
        if self.curiosity or "Run.curiosity" not in defaults:
            parts = mixing.parts_of(self.curiosity or DEFAULT_CURIOSITY)
            specs = [self._method(part) for part in parts]
            defaults |= mixing.mixed(parts, specs) if len(parts) > 1 else specs[0]
        spec = self.over(RunSpec.of({"Run.env": self.default_env}) | defaults)
        self._refuse_contradictions(spec, defaults | self.flags())
        return spec

    def _method(self, method: Method) -> RunSpec:
        if callable(method):
            return _from_python({"Run.curiosity": method}).as_asked()
        return self._chosen("curiosity", find_file(method, "curiosity"))

    def _chosen(self, kind: str, path: Path) -> RunSpec:
        """What a user's own file binds was asked for, and of ours, only which one it is."""
        spec = gin_files.read(path)
        if not path.is_relative_to(GIN_DIR):
            return spec.as_asked()
        return dataclasses.replace(
            spec, asked=frozenset(NAMED_BY[kind] * bool(getattr(self, kind)))
        )

    def _refuse_contradictions(self, spec: RunSpec, flagged: RunSpec) -> None:
        """The run would not be the one that the flag asks for."""

        def agree(name: str) -> bool:
            return (
                len({s.texts.get(name, "").replace(f"@{OURS}", "@") for s in (spec, flagged)}) == 1
            )

        for flag in ("env", "agent", "curiosity", "seed", "episodes", "steps", "data_dir"):
            names = [f"Run.{flag}", *["Run.agent_name"] * (flag == "agent")]
            names += ["Mixture.methods"] * (flag == "curiosity" and "Mixture.methods" in flagged)
            require(
                getattr(self, flag) is None or all(map(agree, names)),
                f"A gin file or binding sets Run.{flag} differently from --{flag}. "
                "Remove one of them.",
            )


def _shipped_agent(spec: RunSpec) -> str | None:
    """The agent that the user's gin names, as a run's `config.gin` does."""
    name = spec.get("Run.agent_name")
    return name if name in shipped("agents") else None


def _family_and_agent(spec: RunSpec, agent: str | Path | None) -> tuple[Family, str | Path]:
    """Where the task's name does not tell, an environment is made to show what it is."""
    name = spec.task.name
    family = family_of(str(name))
    if not callable(name) and (agent := agent or family.default_agent):
        return family, agent
    known = gin_table.users_bindings() | spec.where(lambda name: not name.startswith("Sweep."))
    with gin_table.GinTable(known) as table, gin_table.blame_configuration():
        env = table.configured(make_task)(name, spec.task.data_dir)
        with contextlib.suppress(Exception):
            env.close()
    family = family_of(env) if callable(name) else family
    return family, agent or family.default_agent or family.agent_for(env)


def _from_python(settings: Mapping[str, Any]) -> RunSpec:
    """Text such as `@pixel_encoder()` is a reference, and so is anything that gin knows."""

    def convert(leaf: Any) -> Any:
        if isinstance(leaf, str) and re.fullmatch(r"@[\w./]+(\(\))?", leaf):
            return Symbol(leaf)
        return gin_table.symbol_for(leaf) or plain(leaf)

    return RunSpec.of(replace_leaves(dict(settings), convert))
