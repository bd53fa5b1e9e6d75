"""The runs that a sweep consists of."""

import dataclasses
import hashlib
import itertools
import math
import urllib.parse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gin

from scme_tf.common.errors import require, require_counts
from scme_tf.training import config
from scme_tf.training.config import Choices

MAX_RUNS = 100_000


@dataclasses.dataclass(frozen=True)
class Job:
    """One run of a sweep. Its paths are absolute, so any worker on the same disk can do it."""

    folder: Path
    choices: Choices
    varied: int = 0  # How many of the last `gin_params` come from the grid.

    @property
    def setup(self) -> Choices:
        """The same for runs that differ only in their seed, and so can share compiled code."""
        return dataclasses.replace(self.choices, seed=None)

    def fingerprint(self) -> str:
        """Changes with anything that was asked of the run, the content of its gin files too."""
        sources = [*self.choices.defaults(), *self.choices.overrides()]
        texts = [s.read_bytes() if isinstance(s, Path) else s.encode() for s in sources]
        return hashlib.sha256(b"\n".join(texts)).hexdigest()


@gin.configurable
@dataclasses.dataclass(frozen=True)
class Sweep:
    """Every combination of these.

    Attributes:
        envs: Task names.
        agents: Short names or gin files, like `methods`.
        seeds: A number n for seeds 0 to n - 1, or a list.
        grid: For each gin parameter, the values to try.
        bindings: Further gin bindings for the runs of one task, agent or method, by its name.
    """

    envs: Sequence[str] = (config.DEFAULT_ENV,)
    agents: Sequence[str] = (config.DEFAULT_AGENT,)
    methods: Sequence[str] = ("none", config.DEFAULT_CURIOSITY)
    seeds: int | Sequence[int] = 3
    grid: dict[str, Sequence[Any]] | None = None
    bindings: dict[str, Sequence[str]] | None = None

    def __post_init__(self) -> None:
        lists = {f"Sweep.{name}": getattr(self, name) for name in ("envs", "agents", "methods")}
        for name in ("grid", "bindings"):
            table = getattr(self, name) or {}
            require(
                isinstance(table, dict), f"Sweep.{name} must be a dict of lists, not {table!r}."
            )
            lists |= {f"Sweep.{name}[{key!r}]": values for key, values in table.items()}
        for name, values in lists.items():
            require(
                isinstance(values, list | tuple) and values,
                f"{name} must be a list with something in it, not {values!r}.",
            )
            require(
                name.startswith("Sweep.grid") or all(isinstance(text, str) for text in values),
                f"{name} must hold text, not {values!r}.",
            )
        if isinstance(self.seeds, list | tuple):
            for seed in self.seeds:
                require_counts(0, seed=seed)
        else:
            require_counts(seeds=self.seeds)

    def jobs(self, root: Path, common: Choices) -> list[Job]:
        """Each run's folder is `env/agent/method/[parameter=value/...]seed-N` under `root`."""
        seeds = range(self.seeds) if isinstance(self.seeds, int) else self.seeds
        options = [[f"{name}={v!r}" for v in values] for name, values in (self.grid or {}).items()]
        axes: list[Sequence] = [self.envs, self.agents, self.methods, *options, seeds]
        count = math.prod(map(len, axes))
        require(
            0 < count <= MAX_RUNS, f"A sweep has 1 to {MAX_RUNS:,} runs, and this one {count:,}."
        )
        files = {
            (kind, name): config.find_file(name, kind)
            for kind, names in (("agents", self.agents), ("curiosity", self.methods))
            for name in names
        }
        shared = dataclasses.replace(
            common,
            data_dir=common.data_dir and str(Path(common.data_dir).expanduser().resolve()),
            gin_files=tuple(str(config.find_file(name)) for name in common.gin_files),
        )
        jobs: dict[Path, Job] = {}
        for env, agent, method, *point, seed in itertools.product(*axes):
            agent_file, method_file = files["agents", agent], files["curiosity", method]
            own = [b for name in (env, agent, method) for b in (self.bindings or {}).get(name, ())]
            parts = [
                env.replace("/", "-"),
                agent_file.stem,
                method_file.stem,
                *point,
                f"seed-{seed}",
            ]
            job = Job(
                root.joinpath(*map(_folder_name, parts)),
                dataclasses.replace(
                    shared,
                    env=env,
                    agent=str(agent_file),
                    curiosity=str(method_file),
                    seed=seed,
                    gin_params=(*own, *common.gin_params, *point),
                ),
                len(point),
            )
            require(
                jobs.setdefault(job.folder, job) == job,
                f"Two different runs would share {job.folder}.",
            )
        return list(jobs.values())


def _folder_name(text: str) -> str:
    name = urllib.parse.quote(text.replace(", ", ","), safe="=,()[]'")
    return name if name.strip(".") else f"_{name}"
