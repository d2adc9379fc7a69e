"""Start an assignment of your own, from a small one that works."""

import argparse
import shlex
from pathlib import Path

from grader.authoring.new import new_assignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "the folder to make; students hand in NAME.py or NAME.ipynb"
    parser.add_argument("folder", type=Path, metavar="NAME", help=meaning)


def run(args: argparse.Namespace) -> int:
    files = new_assignment(args.folder)
    print(f"Wrote {', '.join(files)} in {args.folder}.")
    print(f"After each change, run: grader verify {shlex.quote(str(args.folder))}")
    return 0
