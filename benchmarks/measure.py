"""Runs commands and counts what their whole process trees cost. For Linux."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from grader.errors import GraderFault

MEMORY_INTERVAL = 0.5  # seconds; reading the PSS of a process walks its page tables


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    folder: Path | None = None
    variables: dict[str, str] = field(default_factory=dict)
    exit_codes: tuple[int, ...] = (0,)


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of the commands and of every descendant that was waited for
    machine_cpu: float  # of everything: near `cpu` if nothing else ran and nothing escaped
    peak_mb: float  # proportional set size of all processes together; 0 unless watched


def cores() -> int:
    """How many this process may use. `taskset` narrows them for every tool alike."""
    return len(os.sched_getaffinity(0))


def measure(commands: list[Command], watch_memory: bool = False) -> Cost:
    """Run the commands, one on each core at a time."""
    running: set[int] = set()
    peak, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while watch_memory and not finished.wait(MEMORY_INTERVAL):
            peak = max(peak, sum(map(_tree_memory, running.copy())))

    watcher = threading.Thread(target=watch)
    watcher.start()
    started, busy = time.perf_counter(), _machine_busy_seconds()
    pool = ThreadPoolExecutor(cores())
    try:
        cpu = sum(pool.map(lambda command: _run(command, running), commands))
        wall, machine_cpu = time.perf_counter() - started, _machine_busy_seconds() - busy
    finally:
        pool.shutdown(cancel_futures=True)
        finished.set()
        watcher.join()
    return Cost(wall, cpu, machine_cpu, peak / 2**20)


def _run(command: Command, running: set[int]) -> float:
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command.arguments,
            cwd=command.folder,
            env=os.environ | command.variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        running.add(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
        running.remove(process.pid)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in command.exit_codes:
            output.seek(0)
            raise GraderFault(
                f"`{' '.join(map(str, command.arguments))}` exited with {process.returncode}:\n"
                + output.read()[-3000:].decode(errors="replace")
            )
    return usage.ru_utime + usage.ru_stime


def _tree_memory(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):  # workers come and go
                total += process.memory_full_info().pss
    return total


def _machine_busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    """Keep this many cores busy with other work."""
    # Each ends by itself if this process is killed.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100_000))"
    processes = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()
