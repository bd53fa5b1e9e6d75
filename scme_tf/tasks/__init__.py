"""A name becomes environments and defaults. Each family of tasks is one module here."""

import importlib
import pkgutil

from scme_tf.tasks.family import EnvMaker, Family, Task, families, family_of, label_of
from scme_tf.tasks.making import make_task

__all__ = ["EnvMaker", "Family", "Task", "families", "family_of", "label_of", "make_task"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
