"""The files and libraries that some code needs, found by reading it."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path, PurePosixPath

from grader.assignment.folder import INSTALL_ROOT
from grader.errors import InputError
from grader.loader.libraries import STAFF_PACKAGES

providers = cache(packages_distributions)  # of each installed module; slow to find

_ENGINE_MODULE = re.compile(r"grader(\.\w+)+")
_TEMPLATES = "grader/reports/templates"


@dataclass
class Needs:
    """Grows as files are added. Names are paths in a copy, in which every import still works."""

    folder: Path  # the assignment's
    files: dict[str, Path] = field(default_factory=dict)
    wanted_by: dict[str, str] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)

    def add_module(self, dotted: str, wanted_by: str = "") -> None:
        top, *rest = dotted.split(".")
        home = self._home(top)
        if home is None:
            if top not in sys.stdlib_module_names:
                self.libraries.add(top)
            return
        for depth in range(len(rest) + 1):
            stem = "/".join([top, *rest[:depth]])
            for name in (f"{stem}/__init__.py", f"{stem}.py"):
                if (home / name).is_file():
                    self.add_file(name, home / name, wanted_by)
                    break

    def add_file(self, name: str, path: Path, wanted_by: str = "") -> None:
        if name in self.files:
            return
        self.files[name], self.wanted_by[name] = path, wanted_by
        if name.startswith(_TEMPLATES):
            self._add_templates(set(re.findall(r'"([\w.]+)"', path.read_text("utf-8"))), name)
        elif name.endswith(".py"):
            self.add_code(name, path, parse(path))

    def _home(self, top: str) -> Path | None:
        """Where a module of ours or of the course lies. Libraries have no home."""
        homes = [INSTALL_ROOT] if top == "grader" else [self.folder]
        if top in STAFF_PACKAGES:
            homes.append(INSTALL_ROOT)
        elif top not in sys.stdlib_module_names and top not in providers():
            homes += map(Path, sys.path)
        for home in homes:
            if (home / f"{top}.py").is_file() or any((home / top).glob("**/*.py")):
                return home
        return None

    def add_code(self, name: str, path: Path, code: ast.Module) -> None:
        """What the code uses, but not its own file."""
        nodes = list(_running(code))
        for dotted in _imports(nodes, PurePosixPath(name)):
            self.add_module(dotted, name)
        strings = {n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str}
        if name.startswith("grader/"):
            for dotted in filter(_ENGINE_MODULE.fullmatch, strings):  # started as a process
                self.add_module(dotted, name)
            if name.startswith("grader/reports/"):
                self._add_templates(strings, name)
            return
        words = {word for text in strings for word in re.split(r"[/\\]", text)}
        for under, folder in ((PurePosixPath(name).parent, path.parent), ("", self.folder)):
            for data in _named_files(folder, words):
                self.add_file(
                    str(PurePosixPath(under, *data.relative_to(folder).parts)), data, name
                )

    def _add_templates(self, strings: set[str], wanted_by: str) -> None:
        for path in _named_files(INSTALL_ROOT / _TEMPLATES, strings):
            self.add_file(f"{_TEMPLATES}/{path.name}", path, wanted_by)


def parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), path)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None


def _running(node: ast.AST) -> Iterator[ast.AST]:
    """Every node but those that only a type checker reads."""
    yield node
    if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        children: list[ast.AST] = [*node.orelse]
    else:
        children = list(ast.iter_child_nodes(node))
    for child in children:
        yield from _running(child)


def _imports(nodes: list[ast.AST], file: PurePosixPath) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.parts[: -node.level] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*package, node.module, alias.name]))


def _named_files(folder: Path, words: set[str]) -> Iterator[Path]:
    """A file counts only if every folder on the way to it is named too."""
    for child in sorted(folder.iterdir()):
        if child.name in words:
            yield from _named_files(child, words) if child.is_dir() else [child]
