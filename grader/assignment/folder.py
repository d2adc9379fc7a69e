"""An assignment's folder: finding it, and the files that it may hold."""

import importlib.machinery
import sys
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.settings import Settings
from grader.assignment.yaml_file import read_settings
from grader.errors import InputError

SETTINGS_FILE = "assignment.yaml"
HANDOUT_FILE = "handout.md"
PUBLIC_CHECKS = "test_public.py"
HIDDEN_CHECKS = "test_hidden.py"
RECORDING_FILE = "recorded.msgpack"  # stands in for the hidden files in a released folder

# Beside the `grader` package, both in a checkout and when installed from a wheel.
INSTALL_ROOT = Path(__file__).resolve().parents[2]
BUNDLED = INSTALL_ROOT / "assignments"


@dataclass(frozen=True)
class Assignment:
    folder: Path
    settings: Settings

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def released(self) -> bool:
        """Whether this is the students' copy, which has no reference and no hidden checks."""
        return self.settings.reference is None

    @property
    def has_pictures(self) -> bool:
        return (self.folder / "pictures.py").is_file() or (self.folder / "pictures").is_dir()

    def reference_file(self) -> Path:
        """Where the reference's source lies. Finding it runs none of it."""
        reference = self.settings.reference
        if reference is None:
            raise InputError(f"{self.folder} is a students' copy: it can only be used for `check`")
        if reference.endswith(".py"):
            path = self.folder / reference.replace("\\", "/")
        else:
            path = _find_module(reference, [str(self.folder), str(INSTALL_ROOT), *sys.path])
        if not path.is_file():
            raise InputError(f"{self.folder / SETTINGS_FILE}: `reference`: {reference} not found")
        return path.resolve()

    def secret_paths(self) -> list[Path]:
        """Where the answers lie."""
        if self.released:
            return [self.folder]
        home = (reference := self.reference_file()).parent
        is_among_libraries = home.name.endswith("-packages")
        return [self.folder, *([reference, home / "__pycache__"] if is_among_libraries else [home])]


def _find_module(dotted_name: str, search_path: list[str]) -> Path:
    origin = None
    for name in dotted_name.split("."):
        spec = importlib.machinery.PathFinder.find_spec(name, search_path)
        origin = spec and spec.origin
        search_path = list(spec.submodule_search_locations or []) if spec else []
    return Path(origin or "")


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{SETTINGS_FILE}"))


def load_assignment(name_or_folder: str | Path) -> Assignment:
    """Load a bundled assignment by name, or any other by its folder."""
    folder = Path(name_or_folder)
    if folder.name == SETTINGS_FILE:
        folder = folder.parent
    # A bare name means the bundled one, even beside a folder of that name such as its release.
    if name_or_folder in bundled_names() and not _is_staff_folder(folder):
        folder = BUNDLED / name_or_folder
    if not (folder / SETTINGS_FILE).is_file():
        bundled = ", ".join(bundled_names()) or "none"
        raise InputError(
            f"{name_or_folder} is neither a folder with an {SETTINGS_FILE} "
            f"nor a bundled assignment ({bundled})"
        )
    assignment = Assignment(folder.resolve(), read_settings(folder / SETTINGS_FILE))
    if not assignment.released:
        assignment.reference_file()
    elif not (folder / RECORDING_FILE).is_file():
        raise InputError(f"{folder / SETTINGS_FILE}: missing required field `reference`")
    return assignment


def _is_staff_folder(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file() and not (folder / RECORDING_FILE).is_file()
