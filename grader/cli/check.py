"""Run the public checks on one piece of work."""

import argparse
from pathlib import Path

import msgspec

from grader.assignment import load_assignment
from grader.cli import common
from grader.grading.single import grade_one
from grader.reports.terminal import print_check
from grader.results import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    common.add_assignment(parser)
    add("work", metavar="FILE_OR_FOLDER", type=Path, help="a .py, .ipynb, .zip or folder")
    add("--part", action="append", metavar="NAME", help="check only this part; may be repeated")
    add("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    assignment = load_assignment(args.assignment)
    result = grade_one(assignment, args.work, parts=args.part)
    if args.json:
        print(msgspec.json.format(msgspec.json.encode(result)).decode())
    else:
        print_check(result, assignment.settings, common.console())
    return exit_status(result)


def exit_status(result: Result) -> int:
    if result.status == "grader_error":
        return 3
    is_perfect = all(check.score == check.max_score for check in result.checks)
    return 0 if result.status == "graded" and is_perfect else 1
