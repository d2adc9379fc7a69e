"""Writes the report on a chosen program."""

import hashlib
import posixpath
from collections.abc import Iterator
from contextlib import suppress

from grader.loader.analysis.statements import DEFINITIONS, IMPORTS, Statement
from grader.loader.choice import Choice, is_expected
from grader.loader.documents import printable
from grader.loader.doubts import Doubts
from grader.loader.libraries import STAFF_PACKAGES
from grader.loader.program import Program
from grader.loader.report import LoadReport
from grader.loader.syntax.compiling import Fault

_MOST_FAULTS = 5
_MOST_NOTES = 12
_MOST_LISTED = 3
_MOST_LIBRARIES = 50


def summarise(choice: Choice, doubts: Doubts) -> LoadReport:
    program = choice.program
    files = _files(program, doubts)
    found = {part: program.definition(part) for part in program.needs}
    missing = _missing_libraries(program)
    notes = [
        *_choice_notes(choice),
        *_fault_notes(program),
        *_redefinition_notes(program),
        *_skipping_notes(program, missing),
    ]
    return LoadReport(
        file=_sendable(program.main.path),
        notes=notes[:_MOST_NOTES],
        definitions={part: entry[1].location for part, entry in found.items() if entry},
        files=[_sendable(file) for file in files],
        receipt=_receipt(program, files),
        libraries=_libraries(program),
        missing_libraries=missing,
        doubtful=[part for part, needs in program.needs.items() if doubts.hang_over(needs)],
    )


def _sendable(file: str) -> str:
    return file.encode(errors="replace").decode()


def named_files(program: Program, doubts: Doubts) -> dict[str, str]:
    """The files whose names appear in code that the parts need, each with that string."""
    needed = {statement for needs in program.needs.values() for statement in needs.statements}
    strings: set[str] = set()
    for statement in needed | doubts.unpredictable:
        strings.update(statement.facts.strings, *(f.body.strings for f in statement.functions))
    names = {posixpath.basename(text.replace("\\", "/")): text for text in sorted(strings)}
    return {
        file: names[name]
        for file in program.submission.files
        if (name := posixpath.basename(file)) in names
    }


def _files(program: Program, doubts: Doubts) -> list[str]:
    modules = {module for needs in program.needs.values() for module in needs.modules}
    if doubts.unpredictable:
        modules.update(program.modules)
    files = {module.file for module in modules if module.file} | set(named_files(program, doubts))
    return [program.main.path, *sorted(files - {program.main.path})]


def _receipt(program: Program, files: list[str]) -> str:
    digests = []
    for file in files:
        with suppress(OSError), (program.submission.root / file).open("rb") as stream:
            digests.append(hashlib.file_digest(stream, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def _libraries(program: Program) -> list[str]:
    submission = program.submission
    names: set[str] = set()
    for needs in program.needs.values():
        for entry in needs.imports:
            if (
                not entry.level
                and entry.module.partition(".")[0] not in submission.wanted.forbidden
            ):
                names.update((entry.module, f"{entry.module}.{entry.name or '*'}"))
    found = [name for name in names if not name.endswith("*") and submission.libraries.has(name)]
    return sorted(found)[:_MOST_LIBRARIES]


def _missing_libraries(program: Program) -> list[str]:
    submission = program.submission
    imported = {
        entry.module
        for module in program.modules
        for entry in module.imports
        if not entry.level and not program.find(module, entry.module.partition(".")[0], 0)
    }
    lacking = {submission.libraries.lacks(name) for name in sorted(imported)[: 4 * _MOST_LIBRARIES]}
    ignored = {*submission.wanted.forbidden, *STAFF_PACKAGES}
    return sorted(printable(name) for name in lacking if name and name not in ignored)


def _choice_notes(choice: Choice) -> Iterator[str]:
    submission, file = choice.program.submission, choice.program.main.path
    if choice.rivals:
        rivals = _some([printable(rival) for rival in choice.rivals])
        yield f"{printable(file)} was graded, and not the different work in {rivals}."
    elif not is_expected(submission, file) and len(submission.files) > 1:
        yield f"{printable(file)} was graded, as the file that holds your work."
    helpers = {module.file for module in choice.program.modules}
    for other, kind in submission.unreadable.items():
        if is_expected(submission, other) or (other in helpers and kind != "empty"):
            yield f"{printable(other)} could not be read: it is {kind}."


def _fault_notes(program: Program) -> Iterator[str]:
    faults = [fault for module in program.modules for fault in module.faults]
    faults.sort(key=lambda fault: fault.name not in program.needs)
    for fault in faults[:_MOST_FAULTS]:
        lost = f"`{printable(fault.name)}` there" if fault.name else "That statement"
        yield f"Syntax error at {fault.location}: {fault.message.rstrip('.')}. {lost} was skipped."
    if len(faults) > _MOST_FAULTS:
        yield f"{len(faults) - _MOST_FAULTS} more statements with syntax errors were skipped."


def _redefinition_notes(program: Program) -> Iterator[str]:
    for part in program.needs:
        if not (found := program.definition(part)):
            continue
        module, graded, name = found
        binders = [s for s in module.binders(name) if s is graded or not s.script_only]
        functions = [s for s in binders if module.gives_function(s, name)]
        later = [statement for statement in functions if statement.index > graded.index]
        if any(isinstance(statement.code(), Fault) for statement in later):
            yield (
                f"The last definition of `{part}` has a syntax error, so the earlier one at "
                f"{graded.location} was graded."
            )
        elif len(functions) > 1:
            yield (
                f"`{part}` is defined {len(functions)} times. The last definition, at "
                f"{graded.location}, was graded."
            )
        elif binders[-1].index > graded.index:
            yield (
                f"The name `{part}` is reused for a value at {binders[-1].location}. Your function "
                "was graded."
            )


def _skipping_notes(program: Program, missing: list[str]) -> Iterator[str]:
    if missing:
        yield f"Not installed here: {_some(missing)}. That matters only to parts that use it."
    needed = {statement for needs in program.needs.values() for statement in needs.statements}
    skipped = [s for s in program.main.statements if s not in needed and _does_work(s)]
    if skipped:
        yield (
            f"Top-level code that no graded part needs was not run ({len(skipped)} "
            f"statement{'s' * (len(skipped) > 1)}, from {skipped[0].location})."
        )
    magics = [(cell, line) for cell, parsed in program.main.cells for line in parsed.magic_lines]
    if magics:
        cell, line = magics[0]
        yield f"IPython commands (% and !) were skipped, from {cell.location(line)}."


def _does_work(statement: Statement) -> bool:
    return bool(statement.facts.calls) and not isinstance(statement.node, DEFINITIONS + IMPORTS)


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
