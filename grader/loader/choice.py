"""Chooses the file to grade."""

import ast
import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from grader.loader.analysis.statements import IMPORTS, Statement
from grader.loader.documents import Unreadable, check_kind, printable
from grader.loader.doubts import writes_unseen
from grader.loader.near_misses import near_miss
from grader.loader.program import Program
from grader.loader.submission import Submission, code_stem, is_checkpoint
from grader.loader.syntax.compiling import Fault

_MAYBE_CODE = ("", ".txt", ".json", ".text")
_ARCHIVES = (".rar", ".7z", ".zip", ".tar", ".tgz", ".tar.gz")  # intake leaves the damaged ones
_MOST_NAMED = 4
_MOST_EXAMINED = 200  # files read when they are not named as code, or searched for near misses


class NothingToGrade(Exception):
    """The message tells the TA what was handed in."""


class Choice(NamedTuple):
    program: Program
    rivals: list[str]  # other files with different work on the parts


class _Rank(NamedTuple):
    has_work: bool
    is_current: bool  # not an editor's backup
    attempted: int
    is_expected: bool
    compiling: int
    defined: int
    shallowness: int


def choose(submission: Submission) -> Choice:
    files = sorted(submission.files, key=lambda file: (file.count("/"), file))
    code = [file for file in files if code_stem(file) is not None]
    ranked = _rank_all(submission, code)
    if not any(rank.has_work for rank, _ in ranked):
        unmarked = [f for f in files if posixpath.splitext(f)[1].lower() in _MAYBE_CODE]
        unmarked = [file for file in unmarked if code_stem(file) is None][:_MOST_EXAMINED]
        ranked += _rank_all(submission, unmarked)
    if not any(rank.has_work for rank, _ in ranked):
        _refuse_if_work_is_hidden(submission, files)
    elif all(rank.attempted < len(submission.wanted.parts) for rank, _ in ranked):
        _refuse_if_work_is_hidden(submission, [f for f in code if is_expected(submission, f)])
    if not ranked:
        if nearest := _nearest_miss(submission, code):
            return Choice(Program(submission, submission.module(nearest)), [])
        raise NothingToGrade(_describe(submission, files))

    best = max(rank for rank, _ in ranked)
    leaders = [program for rank, program in ranked if rank == best]
    leaders.sort(key=lambda program: (len(program.modules), program.main.is_notebook))
    worked = [program for rank, program in ranked if rank.has_work and rank.is_current]
    if len(leaders) == 1 and len(worked) < 2:
        return Choice(leaders[0], [])
    chosen = _fingerprint(leaders[0])
    tied = [program for program in leaders[1:] if _fingerprint(program) != chosen]
    if tied and best.has_work:
        names = _listing(program.main.path for program in [leaders[0], *tied])
        raise NothingToGrade(
            f"Several files define the parts differently ({names}), and nothing shows which "
            "one is meant. Keep the work in one of them."
        )
    others = [program for program in worked if program.main not in leaders[0].modules]
    return Choice(leaders[0], [p.main.path for p in others if _fingerprint(p) != chosen])


def is_expected(submission: Submission, file: str) -> bool:
    name = submission.wanted.name.lower()
    return posixpath.basename(file).lower() in (f"{name}.py", f"{name}.ipynb")


def _rank_all(submission: Submission, files: list[str]) -> list[tuple[_Rank, Program]]:
    clues = [*submission.wanted.parts, "import *", "import*", "%run", "exec("]
    ranked = []
    for file in files:
        cells = submission.cells(file)
        if any(clue in cell.text for cell in cells if cell.is_code for clue in clues):
            program = Program(submission, submission.module(file))
            rank = _rank(program)
            if rank.defined:
                ranked.append((rank, program))
    return ranked


def _rank(program: Program) -> _Rank:
    submission, file = program.submission, program.main.path
    found = [entry for part in submission.wanted.parts if (entry := program.definition(part))]
    attempts = [
        statement
        for module, statement, name in found
        if not (statement.is_stub or isinstance(statement.node, IMPORTS))
        and module.gives_function(statement, name)
    ]
    expected = is_expected(submission, file)
    return _Rank(
        has_work=bool(attempts),
        is_current=not is_checkpoint(file),
        attempted=len(attempts),
        is_expected=expected,
        compiling=sum(not isinstance(statement.code(), Fault) for statement in attempts),
        defined=len(found) or _may_define_unseen(program),
        shallowness=-file.count("/") if expected else 0,
    )


def _may_define_unseen(program: Program) -> bool:
    """Whether the parts may come from `exec` or `globals()`, so that only running can tell."""
    main, parts = program.main, program.submission.wanted.parts
    return any(map(writes_unseen, main.statements)) and any(
        part in cell.text for cell, _ in main.cells for part in parts
    )


def _fingerprint(program: Program) -> set[str]:
    """The code behind the parts, without layout, comments or the imports between its files."""
    return {
        _normal_form(statement)
        for needs in program.needs.values()
        for statement, module in needs.statements.items()
        if not isinstance(statement.node, IMPORTS)
        or not any(program.find(module, e.module, e.level) for e in statement.facts.imports)
    }


def _normal_form(statement: Statement) -> str:
    try:
        return ast.dump(statement.node) if statement.node else statement.location.text
    except (RecursionError, ValueError):
        return statement.cell.text


def _refuse_if_work_is_hidden(submission: Submission, files: list[str]) -> None:
    """A starter or a draft must not be graded silently in place of a file that we cannot open."""
    sealed = [
        file
        for file in files
        if file.lower().endswith(_ARCHIVES)
        or (code_stem(file) is not None and submission.unreadable.get(file, "empty") != "empty")
    ]
    if sealed:
        raise NothingToGrade(_describe(submission, sealed))


def _nearest_miss(submission: Submission, files: list[str]) -> str | None:
    parts = submission.wanted.parts
    scores = {
        file: (
            sum(near_miss(part, submission.cells(file), parts) is not None for part in parts),
            not is_checkpoint(file),
            is_expected(submission, file),
        )
        for file in files[:_MOST_EXAMINED]
    }
    return max((file for file in scores if scores[file][0]), key=scores.__getitem__, default=None)


def _describe(submission: Submission, files: list[str]) -> str:
    if not files:
        return "Nothing can be graded: the submission has no files."
    files = sorted(files, key=lambda f: (not is_expected(submission, f), code_stem(f) is None))
    kinds = [f"{printable(file)} {_kind(submission, file)}" for file in files[:_MOST_NAMED]]
    if len(files) > _MOST_NAMED:
        kinds.append(f"there are {len(files) - _MOST_NAMED} more files")
    return f"Nothing can be graded: {'; '.join(kinds)}."


def _kind(submission: Submission, file: str) -> str:
    if file in submission.unreadable:
        return f"is {submission.unreadable[file]}"
    if code_stem(file) is not None:
        return f"defines none of the parts ({_listing(submission.wanted.parts)})"
    try:
        return (
            "is not Python code or a notebook" if check_kind(submission.root / file) else "is empty"
        )
    except Unreadable as error:
        return f"is {error}"


def _listing(names: Iterable[str]) -> str:
    listed = [printable(name) for name in names]
    return ", ".join(listed[:_MOST_NAMED]) + (", ..." if len(listed) > _MOST_NAMED else "")
