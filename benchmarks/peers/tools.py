"""The tools that are compared, and how much of the class each one grades."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.peers import script_tools
from benchmarks.peers.batch import Batch, Plan
from benchmarks.peers.nbgrader_tool import nbgrader


class Tool(NamedTuple):
    plan: Callable[[Batch], Plan]
    requirements: tuple[str, ...]  # the tool first; one without any runs in this environment
    # The first so many submissions, bare and with scripts; None is the whole class.
    # Multiples of 6 keep a third of them wrong and two cores evenly loaded.
    samples: tuple[int | None, int | None]
    starts_once: bool = False  # on each core, and not for each submission


OTTER = ("otter-grader==7.0.0", "ipykernel")
OURS = Tool(script_tools.ours, (), (None, None))
FLOOR = Tool(script_tools.plain_calls, (), (None, 60), starts_once=True)
PEERS = {
    "gradescope-utils": Tool(script_tools.gradescope_utils, ("gradescope-utils==0.5.0",), (60, 12)),
    "pytest": Tool(script_tools.pytest_processes, ("pytest==9.2.0",), (30, 6)),
    "check50": Tool(script_tools.check50, ("check50==3.5.0",), (18, 6)),
    "otter-run": Tool(script_tools.otter_run, OTTER, (6, 6)),
    "otter-api": Tool(script_tools.otter_api, OTTER, (18, 12), starts_once=True),
    "nbgrader": Tool(nbgrader, ("nbgrader==0.9.6",), (18, 12), starts_once=True),
}
