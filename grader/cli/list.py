"""List the bundled assignments."""

import argparse

from grader.assignment import bundled_names, load_assignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    for name in bundled_names():
        settings = load_assignment(name).settings
        print(f"{name}: {settings.title} ({settings.total_points:g} points)")
        print(f"  {', '.join(settings.parts)}")
    return 0
