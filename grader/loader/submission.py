"""The files of a submission, and which of them an import means."""

import os
import posixpath
import re
import sys
from collections import defaultdict
from pathlib import Path

from grader.loader.analysis.modules import Module
from grader.loader.documents import Cell, Unreadable, read_cells
from grader.loader.libraries import Libraries
from grader.loader.report import Wanted
from grader.loader.syntax.lines import importable
from grader.loader.syntax.parsing import parse_cell

_JUNK_FOLDERS = {"__MACOSX", "__pycache__", ".git", "node_modules", "site-packages", ".idea"}
_JUNK_FILES = {".DS_Store", "Thumbs.db", "desktop.ini"}
_CODE_NAME = re.compile(r"(.*?)(?: ?\(\d+\)|-\d+)?\.(?:pyw?|ipynb)(?:\.\w+)*", re.IGNORECASE)
# Python has these before it looks at a script's folder.
_NEVER_SHADOWED = {*sys.builtin_module_names, "os", "io", "abc", "codecs", "site", "stat", "time"}


def code_stem(file: str) -> str | None:
    """`utils` for `utils.py`, `utils (1).py` or `utils.py.txt`; None if it is not named as code."""
    match = _CODE_NAME.fullmatch(posixpath.basename(file))
    return match[1] if match else None


def is_checkpoint(file: str) -> bool:
    return ".ipynb_checkpoints" in file or (code_stem(file) or "").endswith("-checkpoint")


class Submission:
    def __init__(self, root: Path, wanted: Wanted) -> None:
        self.root = root.absolute()
        self.wanted = wanted
        self.libraries = Libraries(self.root)
        self.files = _list_files(self.root)
        self.unreadable: dict[str, str] = {}  # file: what it is instead
        self.cells_by_label: dict[str, Cell] = {}
        self._cells: dict[str, list[Cell]] = {}
        self._modules: dict[str, Module] = {}
        self._found: dict[tuple[Module, Module, str, int], list[Module]] = {}
        self._sources: dict[str, str] = {}  # the path that imports use: the file
        self._folders_with: dict[str, set[str]] = defaultdict(set)  # importable name: folders
        self._packages: set[str] = set()
        code = [file for file in self.files if code_stem(file) and not is_checkpoint(file)]
        code.sort(key=lambda file: (not file.endswith(".py"), len(file), file))
        for spelling in (str, importable):
            for file in code:
                name = spelling(code_stem(file) or "")
                self._offer(posixpath.join(posixpath.dirname(file), f"{name}.py"), file)

    def _offer(self, path: str, file: str) -> None:
        self._sources.setdefault(path, file)
        folder, name = posixpath.split(path.removesuffix(".py"))
        while name:
            self._folders_with[name].add(folder)
            self._packages.add(folder)
            folder, name = posixpath.split(folder)

    def cells(self, file: str) -> list[Cell]:
        if file not in self._cells:
            try:
                self._cells[file] = read_cells(self.root, file)
            except Unreadable as error:
                self._cells[file] = []
                self.unreadable[file] = str(error)
            self.cells_by_label.update((cell.label, cell) for cell in self._cells[file])
        return self._cells[file]

    def module(self, file: str) -> Module:
        if file not in self._modules:
            cells = [(cell, parse_cell(cell)) for cell in self.cells(file) if cell.is_code]
            self._modules[file] = module = Module(file, file, cells, self.wanted.parts)
            self._offer_written_files(module)
        return self._modules[file]

    def _offer_written_files(self, notebook: Module) -> None:
        """Make importable what %%writefile would have written."""
        written = defaultdict(list)
        for cell, parsed in notebook.cells:
            path = posixpath.normpath(posixpath.join(notebook.folder, parsed.written_file or ""))
            if path.endswith(".py") and path not in self.files:
                written[path].append((cell, parse_cell(cell)))
        for path, cells in written.items():
            self._offer(path, path)
            self._modules[path] = Module(path, notebook.file, cells, self.wanted.parts)

    def parsed_modules(self) -> list[Module]:
        return list(self._modules.values())

    def child(self, package: Module, name: str) -> Module | None:
        return self._at(package.folder, name) if package.is_package else None

    def _at(self, folder: str, name: str) -> Module | None:
        base = posixpath.join(folder, name)
        for path in (f"{base}/__init__.py", f"{base}.py"):
            if path in self._sources:
                return self.module(self._sources[path])
        return self._package(base) if base in self._packages else None

    def _package(self, folder: str) -> Module:
        path = posixpath.join(folder, "__init__.py")
        if path in self._sources:
            return self.module(self._sources[path])
        if path not in self._modules:
            self._modules[path] = Module(path, None, [], ())
        return self._modules[path]

    def find(self, main: Module, importer: Module, dotted: str, level: int) -> list[Module]:
        """The student's modules along a dotted name, or none if it is not the student's."""
        key = (main, importer, dotted, level)
        if key not in self._found:
            names = dotted.split(".") if dotted else []
            if level:
                folder = importer.folder
                for _ in range(level - 1):
                    folder = posixpath.dirname(folder)
                found: Module | None = self._package(folder)
            else:
                found = self._top_level(main, importer, names.pop(0)) if names else None
            chain = []
            while found:
                chain.append(found)
                if not names:
                    break
                found = self.child(found, names.pop(0))
            self._found[key] = chain if found else []
        return self._found[key]

    def _top_level(self, main: Module, importer: Module, name: str) -> Module | None:
        folders = self._folders_with.get(name)
        if not folders or name in _NEVER_SHADOWED:
            return None
        beside = self._at(main.folder, name)
        if self.libraries.has(name):
            # A bare folder never hides a library, and a file does not mean to import itself.
            return beside if beside and beside.file and beside is not importer else None
        if beside:
            return beside
        # The student ran it from another folder, or added one to sys.path: take the nearest.
        nearest = min(
            folders,
            key=lambda folder: (
                folder != importer.folder,
                -len(posixpath.commonpath([folder, main.folder])),
                folder.count("/"),
                folder,
            ),
        )
        return self._at(nearest, name)


def _list_files(root: Path) -> set[str]:
    files = set()
    pending = [""]
    while pending:
        folder = pending.pop()
        try:
            entries = list(os.scandir(root / folder))
        except OSError:
            continue
        if folder and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            # An environment made with `python -m venv .` has the work beside it.
            entries = [entry for entry in entries if entry.name.endswith((".py", ".ipynb"))]
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _JUNK_FOLDERS:
                    pending.append(f"{folder}{entry.name}/")
            elif entry.name in _JUNK_FILES or entry.name.startswith("._"):
                continue
            elif entry.is_file() and (not entry.is_symlink() or _stays_inside(entry.path, root)):
                files.add(folder + entry.name)
    return files


def _stays_inside(link: str, root: Path) -> bool:
    return Path(link).resolve().is_relative_to(root.resolve())
