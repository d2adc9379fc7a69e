"""A small working assignment, for an instructor to turn into their own."""

import sys
from pathlib import Path
from string import Template

from grader.assignment import Part, Settings
from grader.authoring.bundle import TEMPLATES
from grader.errors import InputError


def new_assignment(folder: Path) -> list[str]:
    """The folder's name becomes the assignment's. Returns the names of the files written."""
    name = folder.resolve().name
    try:
        Settings(name=name, parts={"any": Part(points=1)})
    except ValueError as error:
        raise InputError(f"`{name}` cannot name an assignment: {error}") from None
    if name in sys.stdlib_module_names:
        raise InputError(f"a student's {name}.py would hide Python's own: choose another name")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already: choose another name")
    folder.mkdir(parents=True, exist_ok=True)
    templates = sorted((TEMPLATES / "new").glob("*.in"))
    for template in templates:
        text = Template(template.read_text("utf-8")).safe_substitute(name=name)
        (folder / template.stem).write_text(text, "utf-8")
    return [template.stem for template in templates]
