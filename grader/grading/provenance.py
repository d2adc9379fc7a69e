"""Hashes of everything that a score depends on, so that a rerun does only what has changed."""

import hashlib
import os
import platform
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.assignment import Assignment
from grader.assignment.folder import INSTALL_ROOT, RECORDING_FILE, SETTINGS_FILE
from grader.intake.imports import imported_names
from grader.results import Provenance

_NO_EFFECT_ON_SCORES = (SETTINGS_FILE, "handout.md", "pictures.py", "demo.py")
_MARKS_OF_OTHER_FOLDERS = {"run.json", "pyvenv.cfg", RECORDING_FILE}
_LARGEST_READ = 50 * 2**20


def current_provenance(assignment: Assignment, seed: int, ignore: Collection[Path]) -> Provenance:
    """All but the submission. `ignore` holds paths that may lie in the assignment's folder."""
    return Provenance(
        assignment=_assignment_hash(assignment, {path.resolve() for path in ignore}),
        grader=engine_hash(),
        libraries=_hash([platform.python_version(), installed_libraries()]),
        seed=_hash([seed]),
    )


def engine_hash() -> str:
    engine = INSTALL_ROOT / "grader"
    return _hash(_contents(engine, sorted(engine.rglob("*.py"))))


def installed_libraries() -> dict[str, str]:
    """Versions by name, from folder names: reading each library's metadata takes far longer."""
    found: dict[str, str] = {}
    for folder in filter(None, sys.path):
        with suppress(OSError):
            for entry in Path(folder).glob("*-*.*-info"):
                name, _, version = entry.stem.partition("-")
                found.setdefault(name.lower(), version)
    return dict(sorted(found.items()))


def _assignment_hash(assignment: Assignment, ignore: set[Path]) -> str:
    settings = assignment.settings
    parts = {name: settings.parts[name] for name in settings.checked_parts}
    scored = msgspec.structs.replace(settings, late=None, title="", parts=parts)
    pieces: list[object] = [msgspec.json.encode(scored)]
    for root in assignment_roots(assignment, ignore, _NO_EFFECT_ON_SCORES):
        pieces += _contents(root, files_under(root, ignore, _NO_EFFECT_ON_SCORES))
    return _hash(pieces)


def python_path() -> list[Path]:
    entries = os.getenv("PYTHONPATH", "").split(os.pathsep)
    return [Path(entry).resolve() for entry in entries if entry]


def assignment_roots(
    assignment: Assignment, ignore: set[Path], skip: Collection[str] = ()
) -> list[Path]:
    """The folder, the reference, and the course's own modules and packages that they import."""
    reference = assignment.reference_file()
    homes = [reference.parent, *python_path()]
    roots = [assignment.folder, reference]
    for root in roots:  # grows as imports are found
        sources = (path for path in files_under(root, ignore, skip) if path.suffix == ".py")
        texts = [path.read_text("latin-1") for path in sources]
        names = {name for text in texts for name in imported_names(text)}
        if any("sys.path" in text for text in texts):  # it is extended, most likely to one of these
            above = assignment.folder.parent
            homes += [above, *(path for path in sorted(above.iterdir()) if path not in ignore)]
        for name in sorted(names - {"grader"}):
            places = [INSTALL_ROOT / name] if name in ("assignments", "reference") else []
            places += [home / file for home in homes for file in (name, f"{name}.py")]
            for place in (place.resolve() for place in places if os.path.exists(place)):  # noqa: PTH110
                if not any(place.is_relative_to(known) for known in roots):
                    roots.append(place)
    return roots


def files_under(root: Path, ignore: set[Path], skip: Collection[str] = ()) -> Iterator[Path]:
    if root.is_file():
        yield root
    visited = set(ignore) - {root}
    for folder, folders, files in os.walk(root, followlinks=True):
        is_other = Path(folder) != root and _MARKS_OF_OTHER_FOLDERS.intersection(files)
        if is_other or (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        for names in (folders, files):
            names[:] = sorted(
                name
                for name in names
                if name[0] != "." and name != "__pycache__" and name not in skip
                if Path(folder, name) not in ignore
            )
        yield from (path for name in files if (path := Path(folder, name)).is_file())


def _contents(root: Path, files: Iterable[Path]) -> Iterator[object]:
    for path in files:
        yield path.relative_to(root).as_posix()
        status = path.stat()
        is_huge = status.st_size > _LARGEST_READ
        yield (
            (status.st_size, status.st_mtime_ns)
            if is_huge
            else hashlib.sha256(path.read_bytes()).digest()
        )


def _hash(pieces: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(pieces)).encode()).hexdigest()[:32]
