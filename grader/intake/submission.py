"""Packing one student's work from a path, outside any download."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from grader.errors import InputError
from grader.intake.entries import Entry, Unreadable, file_entry, list_folder
from grader.intake.kinds import imports, is_code, is_junk
from grader.intake.packing import Packed, pack

_SEARCHED_FOR_IMPORTS = 2 * 2**20


def pack_submission(
    path: Path, store: Path, ignore: Collection[Path] = (), *, with_neighbours: bool = False
) -> Packed:
    """Pack a file, archive or folder exactly as it would be packed from a download.

    `with_neighbours` adds the modules and packages beside a single .py or .ipynb file.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist")
    store.mkdir(parents=True, exist_ok=True)
    ignore = [*ignore, store]
    try:
        entries = list_folder(path, ignore) if path.is_dir() else [file_entry(path)]
    except Unreadable as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if not (with_neighbours and path.is_file() and is_code(path.name)):
        return pack(entries, store)
    try:
        packed = pack(entries + _neighbours(path, entries[0], ignore), store)
        if (trouble := packed.problem) is None:
            return packed
    except (Unreadable, PermissionError) as error:
        trouble = f"{error}."
    # The folder may be Downloads, and what else lies there is not the student's fault.
    alone = pack(entries, store)
    return replace(alone, notes=(*alone.notes, f"The files beside it were left out. {trouble}"))


def _neighbours(path: Path, main: Entry, ignore: Collection[Path]) -> list[Entry]:
    folders = [child for child in path.parent.iterdir() if child.is_dir()]
    modules = _modules(list_folder(path.parent, [*ignore, *folders]))
    found = [module for module in modules if module.name != main.name]
    ignored = {folder.resolve() for folder in ignore}
    code = b"\n".join(entry.head(_SEARCHED_FOR_IMPORTS) for entry in [main, *found])
    for folder in sorted(folders):
        name = folder.name
        if not name.isidentifier() or is_junk(name) or folder.is_symlink():
            continue
        # A folder without __init__.py is a package too, if the code imports it.
        is_package = imports(code, name) or any(folder.glob("__init__.py"))
        if is_package and folder.resolve() not in ignored:
            found += [e.at((name, *e.parts)) for e in _modules(list_folder(folder, ignore))]
    return found


def _modules(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.name.endswith(".py")]
