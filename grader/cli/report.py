"""Rebuild grades.csv and the pages after editing adjustments.csv. Runs no student code."""

import argparse
from pathlib import Path

from grader import gradebook
from grader.cli import common
from grader.files import write_atomically
from grader.reports.junit import junit_xml
from grader.reports.publish import publish
from grader.reports.terminal import print_summary
from grader.store import RunFolder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run_folder", metavar="RUN", type=Path, help="the folder that `grader grade` wrote")
    add("--roster", type=Path, metavar="FILE", help="a class list, to find who handed in nothing")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML that is safe for students")


def run(args: argparse.Namespace) -> int:
    folder = RunFolder.open(args.run_folder)
    with folder.writing():
        if args.roster:
            gradebook.save_roster(folder, args.roster)
        summary = publish(folder)
        if args.junit:
            results = (grade.result for grade in gradebook.grades(folder))
            write_atomically(args.junit, junit_xml(results, staff=False))
    print_summary(summary, common.console())
    return 3 if summary.withheld else 0
