"""Finding the functions that an author named `<part>__<anything>`, without running them."""

import ast
from typing import Literal

from msgspec import Struct

from grader.assignment.folder import Assignment
from grader.errors import InputError

Kind = Literal["mistakes", "alternatives", "conventions", "pictures"]


class Variant(Struct, frozen=True):
    part: str
    name: str
    file: str
    sentence: str  # the docstring's first paragraph


class StaffCode(Struct, frozen=True):
    """The reference, or a variation of it, to be judged as if a student had written it."""

    folder: str
    source: str | None = None  # in place of the reference's own


def find_variants(assignment: Assignment, kind: Kind) -> list[Variant]:
    """Those of `<kind>.py` and `<kind>/*.py`. A whole solution may use the parts' plain names."""
    folder = assignment.folder
    found: dict[tuple[str, str], Variant] = {}
    for path in [*folder.glob(f"{kind}.py"), *sorted(folder.glob(f"{kind}/*.py"))]:
        try:
            module = ast.parse(path.read_bytes(), path)
        except SyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
        used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
        prefixes = tuple(f"{part}_" for part in assignment.settings.checked_parts)
        for node in module.body:
            if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name.startswith("_"):
                continue
            where = f"{path}, line {node.lineno}: `{node.name}`"
            part, separator, _ = node.name.partition("__")
            if part not in assignment.settings.checked_parts:
                if separator:
                    raise InputError(f"{where} is named after `{part}`, which is not a part")
                if node.name.startswith(prefixes) and node.name not in used:
                    raise InputError(
                        f"{where} would be ignored: put two underscores after the part's name, "
                        "or start a helper's name with one"
                    )
                continue
            sentence = " ".join((ast.get_docstring(node) or "").split("\n\n")[0].split())
            if kind == "mistakes" and not sentence:
                raise InputError(f"{where} needs a docstring: the sentence that names the mistake")
            if (str(path), node.name) in found:
                raise InputError(f"{where} is defined twice")
            found[str(path), node.name] = Variant(part, node.name, str(path), sentence)
    return list(found.values())
