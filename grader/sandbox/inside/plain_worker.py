"""A worker as a plain subprocess, for systems that cannot fork or confine."""

import os
import sys

from grader.sandbox import processes
from grader.sandbox.inside import worker


def main() -> None:
    processes.die_with(os.getppid())
    sys.dont_write_bytecode = True
    worker.run(processes.take_standard_streams())
