"""What importing a student's file gives, and which names a star import takes from a module."""

import importlib
import posixpath
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.loader.running.tripwire import Tripwire

if TYPE_CHECKING:
    from grader.loader.running.namespace import Namespace

ABSENT: Any = object()


class StudentModule(ModuleType):
    __slots__ = ("__namespace__",)
    __namespace__: "Namespace"

    def __getattr__(self, name: str) -> Any:
        namespace = self.__namespace__
        submission = namespace.instance.program.submission
        value = namespace.look_up(name)
        if value is not ABSENT:
            return value
        if child := submission.child(namespace.module, name):
            return namespace.instance.load(child)
        stem = posixpath.basename(namespace.module.path).removesuffix(".py")
        is_allowed = not name.startswith("__") and stem not in submission.wanted.forbidden
        if is_allowed and submission.libraries.has(stem):
            # Jupyter has already imported `random` when it meets a student's random.py.
            return getattr(importlib.import_module(stem), name)
        raise AttributeError(f"module {stem!r} has no attribute {name!r}")


def star_import(source: Any, name: str, is_part: bool) -> Any:
    """What `from source import *` gives for a name, or ABSENT."""
    if isinstance(source, StudentModule):
        return _exported(source.__namespace__, name)
    if isinstance(source, Tripwire) or is_part:
        return ABSENT  # a library's function of the same name is not the student's answer
    return getattr(source, name) if name in public_names(source) else ABSENT


def _exported(namespace: "Namespace", name: str) -> Any:
    if name in namespace.exporting:  # files that star-import each other
        return ABSENT
    namespace.exporting.add(name)
    try:
        if "__all__" in namespace.module.writers:
            listed = name in namespace.object.__all__
            return getattr(namespace.object, name) if listed else ABSENT
        value = ABSENT if name.startswith("_") else namespace.look_up(name)
        return ABSENT if name in namespace.borrowed else value
    finally:
        namespace.exporting.discard(name)


def public_names(module: ModuleType) -> list[str]:
    listed = vars(module).get("__all__")
    return [name for name in vars(module) if name[0] != "_"] if listed is None else listed
