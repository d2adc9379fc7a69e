"""Arguments and output that several commands share."""

import argparse
from collections.abc import Iterable, Iterator
from typing import Any

from rich.console import Console


def add_assignment(parser: argparse.ArgumentParser, **options: Any) -> None:
    meaning = "a bundled assignment's name (see `grader list`), or an assignment's folder"
    parser.add_argument("assignment", metavar="ASSIGNMENT", help=meaning, **options)


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=count, metavar="N", help="cores to use (default: all)")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number above 0")
    return int(text)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**63:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 0 to 2**63 - 1")
    return int(text)


def console() -> Console:
    """Never reads markup or emoji codes into a student's text."""
    return Console(markup=False, emoji=False, highlight=False)


def progress_bar(jobs: Iterator[Any], title: str, total: int) -> Iterable[Any]:
    from rich.progress import track

    errors = Console(stderr=True)
    if not errors.is_terminal:
        return jobs
    return track(jobs, title, total, console=errors, transient=True, refresh_per_second=4)
