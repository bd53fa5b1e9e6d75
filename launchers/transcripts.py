"""`--show`: test dialogues for people to read."""

import gymnasium

from scme_tf.common.errors import require
from scme_tf.runs.spec import RunSpec
from scme_tf.tasks import family_of


class Transcripts(list[str]):
    """Keeps those of the first episodes to end."""

    def __init__(self, wanted: int, spec: RunSpec) -> None:
        is_dialogue = family_of(str(spec.task.name)).name == "dialogue"
        require(not wanted or is_dialogue, "--show is for dialogue tasks.")
        self._wanted = wanted

    def __call__(self, env: gymnasium.Env) -> None:
        if len(self) < self._wanted:
            self.append(env.get_wrapper_attr("transcript")())
