"""All that we know of earlier formats: each function brings something stored up to date."""

import contextlib
import dataclasses
import re
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import Any

from scme_tf.runs.spec import RunSpec
from scme_tf.runs.values import format_value
from scme_tf.tasks import family_of
from scme_tf.tasks.minigrid import needs_mission

FORMAT_VERSION = 5
HEADER = "# scme_tf run folder, format "

# Each setting that earlier formats lacked: the format that brought it, the value that does what
# those did, and a setting that shows whether the run has a use for it.
_LATER_SETTINGS: dict[str, tuple[int, Any, str]] = {
    "Evaluation.stop_at_success": (2, None, "Evaluation.count"),
    "SCME.deconvolve": (2, True, "SCME.decoder"),
    "pixel_encoder.centre_rows": (3, False, "pixel_encoder.features"),
    "dqn.weight_decay": (4, 0.0, "dqn.discount"),
    "OffPolicyLoop.trace_decay": (4, 1.0, "OffPolicyLoop.updates"),
    "Curiosity.ignored": (5, (), "Curiosity.weight"),
    "OffPolicyLoop.hindsight": (5, 0.0, "OffPolicyLoop.updates"),
    "OffPolicyLoop.stacked_axis": (5, None, "OffPolicyLoop.updates"),
    "dqn.gap_weight": (5, 0.0, "dqn.discount"),
    "PPO.lstm_size": (5, 0, "PPO.epochs"),
    "PPO.bonus_discount": (5, None, "PPO.epochs"),
    "PPO.bonus_is_episodic": (5, False, "PPO.epochs"),
    "Run.init_from": (5, None, "Run.env"),
    "Run.xla": (5, True, "Run.env"),
    "Evaluation.metrics": (5, (), "Evaluation.count"),
    "Evaluation.stop_at_return": (5, None, "Evaluation.count"),
    "Run.rescale": (5, False, "Run.env"),
    "ActorCriticAgent.deviation_speed": (5, 1.0, "ActorCriticAgent.discount"),
}

# Until format 5, `config.gin` also listed the defaults of these TF-Agents classes.
_STOCK = re.compile(
    r"(ActorPolicy|(Bounded)?ArraySpec|Dd?qnAgent|(Epsilon)?GreedyPolicy|PPOPolicy|QPolicy)\."
)
_STOCK_DEFAULTS = {"target_update_period": "1", "validate_action_spec_and_network": "True"}

# Our gin names until format 5. A run of that time that has any other means a user's.
_EARLY_NAMES = re.compile(
    r"Run|Evaluation|make_task|O(ff|n)PolicyLoop|(slot_)?dqn|SlotQFunction|PPO|ppo|actor_critic"
    r"|ActorCriticAgent|pixel_encoder|NoisyTV|Curiosity|SCME(MI|Plus)?|ICM|VIME|RND|E3B"
)


def version_of(text: str) -> int | None:
    """None for gin text that no run wrote."""
    header = re.match(rf"{HEADER}(\d+)", text)
    return int(header[1]) if header else None


def upgrade(spec: RunSpec, version: int) -> RunSpec:
    """The spec that gives the same run today. Upgrading it again changes nothing."""
    for brought_by, step in (
        (2, _name_marios_grey),
        (4, _drop_the_action_share),
        (5, _drop_stock_defaults),
        (5, move_the_search_columns),
        (5, _read_tables_as_written),
        (5, _leave_atari_raw),
        (5, _drop_the_mission),
        (5, _leave_later_names_to_users),
    ):
        if version < brought_by:
            spec = step(spec)
    due = {
        name: value
        for name, (brought_by, value, beside) in _LATER_SETTINGS.items()
        if version < brought_by and beside in spec
    }
    return RunSpec.of(due) | spec


def _with_default_options(spec: RunSpec, **options: Any) -> RunSpec:
    return spec.with_options(options | spec.task.options)


def _name_marios_grey(spec: RunSpec) -> RunSpec:
    """Format 1 knew one grey, and did not name it."""
    is_mario = family_of(str(spec.task.name)).name == "mario"
    return _with_default_options(spec, grey="luma") if is_mario else spec


def _drop_the_action_share(spec: RunSpec) -> RunSpec:
    """scme-plus goes on with today's rarity, which has none."""
    return spec.where("SCMEPlus.action_share".__ne__)


def _drop_stock_defaults(spec: RunSpec) -> RunSpec:
    def acts(name: str) -> bool:
        defaults = ("None", "False", "()", _STOCK_DEFAULTS.get(name.rpartition(".")[2]))
        is_default = _STOCK.match(name) and spec.texts[name] in defaults
        return not (is_default or name.startswith(("PPOClipAgent.", "PPOAgent.")))

    return spec.where(acts)


def move_the_search_columns(spec: RunSpec) -> RunSpec:
    """They were a setting of the run, and are an option of the task."""
    columns, spec = spec.get("Run.search_by"), spec.where("Run.search_by".__ne__)
    return _with_default_options(spec, search_by=columns) if columns else spec


def _read_tables_as_written(spec: RunSpec) -> RunSpec:
    """Totals were items then, "n/a" was a value, and the benchmark's user and system played."""
    name, data_dir, options = spec.task
    has_table = family_of(str(name)).name == "dialogue" and (data_dir or options.get("data_dir"))
    return _with_default_options(spec, tidy=False, conditions=False) if has_table else spec


def _leave_atari_raw(spec: RunSpec) -> RunSpec:
    is_atari = family_of(str(spec.task.name)).name == "atari"
    return _with_default_options(spec, protocol=False) if is_atari else spec


def _drop_the_mission(spec: RunSpec) -> RunSpec:
    return (
        _with_default_options(spec, mission=False) if needs_mission(str(spec.task.name)) else spec
    )


def _leave_later_names_to_users(spec: RunSpec) -> RunSpec:
    """The module that defines such a name need not be among the run's own imports."""
    owners = [(name, name.rpartition(".")[0].rpartition("/")[2]) for name in spec.texts]
    mentions = owners + [(name, symbol.name) for name, symbol in spec.symbols()]
    later = {name for name, mention in mentions if not _EARLY_NAMES.fullmatch(mention)}
    return dataclasses.replace(spec, in_sight=tuple(p for p in spec.in_sight if p[0] not in later))


def comparable(settings: dict[str, str], env: str, version: int) -> dict[str, str]:
    """A stored run's settings, as a report compares them with those of today's runs."""
    spec = RunSpec(tuple(sorted(settings.items())))
    if version < FORMAT_VERSION and settings:
        spec = upgrade(RunSpec.of({"Run.env": env}) | spec, version)
    if version < 4 and "SCMEPlus.horizon" in spec:
        spec |= RunSpec.of({"SCMEPlus.rarity": "before 0.4.0"})
    found, options = dict(spec.bindings), dict(sorted(spec.task.options.items()))
    if not options.get("search_by"):  # With a rules file, these leave a clean table as it is.
        options = {k: v for k, v in options.items() if k not in ("tidy", "conditions")}
    if spec.task.options:
        found["make_task.options"] = format_value(options or None)
    if found.pop("Run.data_dir", None) and spec.task.data_dir:
        found["data"] = PurePath(spec.task.data_dir).name
    as_before = {(name, repr(value)) for name, (_, value, _) in _LATER_SETTINGS.items()}
    return dict(sorted(found.items() - as_before))


def assumed_data(settings: dict[str, str], known: Collection[str]) -> dict[str, str]:
    """Until format 5, runs kept no checksum. If all others on a task agree on one, it is theirs."""
    return {"data": min(known)} | settings if len(known) == 1 else settings


def measured_later(env: str) -> set[str]:
    """Scores of a task that some stored runs lack because they were not measured, not for 0."""
    return {"success"} if family_of(env).name == "goalreaching" else set()


def upgrade_state(state: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint's `state.json`.

    Until format 5, an episode's fingerprint came from NumPy 1, which rounds otherwise. Only the
    episode's length is kept of it.
    """
    if "format_version" not in state:
        for collector in state["loop"]["collectors"]:
            saved = collector["environment"]
            for player in saved["environment"] if isinstance(saved, dict) else saved:
                if "actions" in player:
                    player["resets"] = 1 if player["generator"] is None else 2
                    del player["fingerprint"][1:]
    return state


@contextlib.contextmanager
def upgraded_replay(checkpoint: Path, state: dict[str, Any]) -> Iterator[Path]:
    """A folder with the checkpoint's replay buffer. Until format 5, that had int32 columns."""
    if "format_version" in state:
        yield checkpoint
        return
    import tensorflow as tf

    reader = tf.train.load_checkpoint(str(checkpoint / "replay"))
    kinds = reader.get_variable_to_dtype_map()
    values = [
        reader.get_tensor(name).astype("int64") if kind == tf.int32 else reader.get_tensor(name)
        for name, kind in kinds.items()
    ]
    with tempfile.TemporaryDirectory() as scratch:
        tf.raw_ops.SaveV2(
            prefix=f"{scratch}/replay",
            tensor_names=[*kinds],
            shape_and_slices=[""] * len(kinds),
            tensors=values,
        )
        yield Path(scratch)
