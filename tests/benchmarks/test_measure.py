import sys

import psutil
import pytest

from benchmarks.measure import Command, busy_processes, measure
from grader.errors import GraderFault

BURN = "import time\nwhile time.process_time() < 0.2: pass"
HOLD = "import time\nheld = b'x' * 60 * 2**20\ntime.sleep(1.5)"


def python(source):
    return Command([sys.executable, "-c", source])


def in_its_own_session(source):
    start = f"subprocess.run([sys.executable, '-c', {source!r}], start_new_session=True)"
    return python(f"import subprocess, sys\n{start}")


def test_cpu_includes_every_command_and_its_descendants():
    assert measure([in_its_own_session(BURN), python(BURN)]).cpu >= 0.39


def test_memory_includes_descendants():
    assert measure([in_its_own_session(HOLD)], watch_memory=True).peak_mb > 60


def test_a_failing_command_is_reported_with_its_output():
    with pytest.raises(GraderFault, match="exited with 1:\nno such kernel"):
        measure([python("raise SystemExit('no such kernel')")])


def test_busy_processes_last_as_long_as_the_block():
    before = set(psutil.Process().children())
    with busy_processes(2):
        started = set(psutil.Process().children()) - before
    assert len(started) == 2
    assert not any(process.is_running() for process in started)
