"""From a `RunSpec` to the objects of a run, which get their settings as arguments."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import gymnasium

from scme_tf.common.files import reading
from scme_tf.common.randomness import derive_seed, seeded
from scme_tf.environments.gymnasium_adapter import GymnasiumEnvironment
from scme_tf.environments.observation_units import ObservationUnits
from scme_tf.environments.pool import Pool
from scme_tf.environments.stand_in import describe_spaces
from scme_tf.runs import runtime, traits
from scme_tf.runs.folder import RunFolder
from scme_tf.runs.gin_table import GinTable, blame_configuration
from scme_tf.runs.portable import PortableTask
from scme_tf.runs.settings import RunSettings
from scme_tf.runs.spec import RunSpec
from scme_tf.tasks import Family, family_of, label_of, make_task
from scme_tf.training.evaluation import Evaluation
from scme_tf.training.loop import Loop
from scme_tf.training.model import Model


class Assembly:
    """Builds a run's parts. Use them inside `with assembly.table`, for users' configurables' sake.

    Attributes:
        task_settings: Those that making the task has used: its options, and its wrappers' own.
    """

    def __init__(self, table: GinTable) -> None:
        self.table = table
        with table, blame_configuration():
            self.settings: RunSettings = table.configured(RunSettings)()
        self.task_settings: RunSpec | None = None
        runtime.use_threads(self.settings.threads)

    @property
    def env_name(self) -> str:
        return label_of(self.settings.env)

    def task(self, **options: Any) -> gymnasium.Env:
        """A new environment, with any further options."""
        more = {"options": self.table.spec.task.options | options} if options else {}
        with self.table, blame_configuration():
            env = self.table.configured(make_task)(
                self.settings.env, self.settings.data_dir, **more
            )
        if self.task_settings is None:
            self.task_settings = self.table.used().where(lambda name: not name.startswith("Run."))
        return env

    def model(
        self, task: Callable[[], gymnasium.Env] | None = None, stored: RunFolder | None = None
    ) -> Model:
        """With the units of the `stored` run, if it has any: a task may never repeat itself."""
        run, units = self.settings, None
        if stored and "units" in (record := stored.read_task()):
            with reading(stored.task):
                units = [ObservationUnits(**fields) for fields in record["units"]]
        with self.table, blame_configuration():
            return Model(
                task or self.task,
                run.agent,
                run.curiosity,
                run.seed,
                run.loop.enumerates_choices,
                run.environment_pays,
                run.xla,
                run.rescale,
                units,
                self._fill_in_defaults,
            )

    def pool(self) -> Pool | None:
        """The processes for the run's environments, unless they stay in this one."""
        run = self.settings
        if run.env_processes == 1:
            return None
        with self.table:
            make = functools.partial(self.table.configured(make_task), run.env, run.data_dir)
            task: Any = PortableTask(self.table, make)
        return Pool(task, run.env_processes, derive_seed(run.seed, "pool"), run.timeout_seconds)

    def loop(self, model: Model) -> Loop:
        with self.table, blame_configuration(), seeded(derive_seed(self.settings.seed, "loop")):
            return self.settings.loop(model)

    def evaluation(self, episodes: int | None = None) -> Evaluation:
        with self.table, blame_configuration():
            changes = {} if episodes is None else {"episodes": episodes}
            return self.table.configured(Evaluation)(**changes)

    def family(self, env: gymnasium.Env) -> Family:
        name = self.settings.env
        return family_of(name if isinstance(name, str) and family_of(name).prefixes else env)

    def describe_data(self, env: gymnasium.Env) -> dict[str, Any]:
        """The family's record of the data. Its summary goes to the user instead."""
        data = self.family(env).describe_data(env)
        _show_once(data.pop("summary", None))
        return data

    def describe_task(self, model: Model) -> dict[str, Any]:
        """The content of `task.json`."""
        probe, (player,) = model.probe, model.probe.players
        spaces = describe_spaces(player.env, probe.mask_in_info)
        return {"spaces": spaces, **self.describe_data(player.env)}

    def _fill_in_defaults(self, probe: GymnasiumEnvironment) -> None:
        if not self.family(probe.players[0].env).has_own_networks:
            traits.fill_in(self.table, probe)


@functools.cache
def _show_once(summary: str | None) -> None:
    if summary:
        print(summary, file=sys.stderr)
