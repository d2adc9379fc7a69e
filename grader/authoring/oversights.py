"""What an author may have forgotten, as far as reading the assignment's files can show it."""

import ast
import re
from collections.abc import Iterator

from grader.assignment import Assignment
from grader.assignment.folder import HANDOUT_FILE
from grader.authoring.mutants import definitions_in, reached
from grader.authoring.starter import STARTER_FILE
from grader.files import decode_text


def oversights(assignment: Assignment) -> Iterator[str]:
    settings = assignment.settings
    parts = settings.checked_parts
    definitions = definitions_in(ast.parse(assignment.reference_file().read_bytes()))
    for part in parts:
        called = reached(part, definitions)
        for helper in set(parts) - {part, *settings.helpers_of(part)}:
            if definitions.get(helper) in called:
                yield (
                    f"The reference's `{part}` calls `{helper}`, which its `uses` leaves out, so a "
                    f"mistake in `{helper}` would cost twice."
                )
    for name in (HANDOUT_FILE, STARTER_FILE):
        if (file := assignment.folder / name).is_file():
            words = set(re.findall(r"\w+", decode_text(file.read_bytes()) or ""))
            yield from (f"{name} never names `{part}`." for part in parts if part not in words)
