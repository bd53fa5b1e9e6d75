"""`dialogue/envN-Domain`: a setting of the simulator, and a domain or a user's table."""

import re
from pathlib import Path
from typing import Any

import gymnasium

from scme_tf.common.errors import UsageError
from scme_tf.dialogue import Catalogue, DialogueEnv, HandcraftedDialogue, load_catalogue
from scme_tf.tasks.family import Family, Task


class Dialogue(Family):
    prefixes = ("dialogue/", "Dialogue-v")
    modules = ("scme_tf.dialogue",)
    default_agent = "slot-dqn"
    has_own_networks = True
    shares_a_scale = True
    can_chat = True
    data_options = ("search_by",)

    def make(self, name: str, data_dir: str | None, options: dict[str, Any]) -> gymnasium.Env:
        if not name.startswith("dialogue/"):
            return super().make(name, data_dir, options)
        if not (parts := re.fullmatch(r"dialogue/env(\d+)-(.+)", name)):
            raise UsageError(
                f"{name!r} is not of the form dialogue/env3-Cafes: a setting and a domain."
            )
        return DialogueEnv(setting=int(parts[1]), domain=parts[2], data_dir=data_dir, **options)

    def name_for_data(self, data_dir: str, options: dict[str, Any]) -> str | None:
        return f"dialogue/env3-{Path(data_dir).stem}" if options.get("search_by") else None

    def carry_over(self, trained: Task, asked: Task, has_own_data: bool) -> Task:
        """A run's own table, or its columns, must not stand in for another domain."""
        before, domain = (re.sub(r".*?env\d+-", "", str(t.name), count=1) for t in (trained, asked))
        if not trained.options.get("search_by") or domain == before:
            return asked
        place = Path(asked.data_dir or "")
        if place.is_dir():
            is_table = any(path.stem == domain for path in place.iterdir())
        else:
            is_table = has_own_data
        if is_table or asked.options.get("search_by") != trained.options["search_by"]:
            return asked
        options = {name: value for name, value in asked.options.items() if name != "search_by"}
        return Task(asked.name, asked.data_dir if place.is_dir() else None, options)

    def describe_data(self, env: gymnasium.Env) -> dict[str, Any]:
        domain = env.get_wrapper_attr("domain")
        meaning = {"state": [*domain.layout.state_names], "action": [*domain.layout.action_names]}
        return {"checksum": domain.checksum, "meaning": meaning, "summary": domain.summary}

    def catalogue(self, env: gymnasium.Env, task: Task) -> Catalogue | None:
        """None if wrappers have changed what the policy sees or does."""
        bare, domain = env.unwrapped, env.get_wrapper_attr("domain")
        if (env.observation_space, env.action_space) != (bare.observation_space, bare.action_space):
            return None
        if isinstance(domain, Catalogue):
            return domain
        options: dict[str, Any] = {"data_dir": task.data_dir} | task.options
        read_by = {k: options[k] for k in ("data_dir", "search_by", "tidy") if k in options}
        return load_catalogue(domain.name, **read_by)

    def handcrafted(self, env: gymnasium.Env) -> gymnasium.Env:
        return HandcraftedDialogue(env)
