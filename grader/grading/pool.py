"""Lanes working side by side, each replaced when it fails."""

import os
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Protocol, TypeVar

from msgspec.structs import replace

from grader.errors import GraderFault
from grader.judge.jobs import Answer, Job, Ready, Setup
from grader.judge.lane import Lane
from grader.sandbox import processes

Key = TypeVar("Key")
_TRIES = 3


class Pool(Protocol):
    def ready(self) -> Ready:
        """Raises InputError if the assignment is broken."""

    def map(
        self, jobs: Iterable[tuple[Key, Job]], kind: type[Answer]
    ) -> Iterator[tuple[Key, Answer | GraderFault]]:
        """Answers in the order in which they finish."""

    def close(self) -> None: ...


def insist(answers: Iterable[tuple[Key, Answer | GraderFault]]) -> Iterator[tuple[Key, Answer]]:
    """For work that is worth nothing unless all of it is done."""
    for key, answer in answers:
        if isinstance(answer, GraderFault):
            raise answer
        yield key, answer


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class SteadyLane:
    """A lane that starts when first needed, and tries a job again after a fault."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._lane: Lane | None = None
        self._is_stopping = False

    def start(self) -> Lane:
        self._lane = self._lane or Lane(self._setup)
        return self._lane

    def ready(self) -> Ready:
        return self._persist(None, Ready)

    def do(self, job: Job, kind: type[Answer]) -> Answer:
        try:
            return self._persist(job, kind)
        finally:
            if not processes.can_fork():  # the checks ran in the host itself
                self.close()

    def _persist(self, job: Job | None, kind: type[Answer]) -> Answer:
        fault = GraderFault("grading was interrupted")
        for _ in range(_TRIES):
            if self._is_stopping:
                break
            try:
                return self.start().do(job, kind) if job else self.start().ready()  # type: ignore[return-value]
            except GraderFault as error:
                fault = error
                self.close()
        raise fault

    def interrupt(self) -> None:
        self._is_stopping = True
        if lane := self._lane:
            lane.interrupt()

    def close(self) -> None:
        lane, self._lane = self._lane, None
        if lane:
            lane.close()


class LocalPool:
    def __init__(self, setup: Setup, size: int) -> None:
        # With cores to spare, the system knows better which of them are free.
        is_pinned = processes.can_fork() and size == core_count()
        cores = sorted(os.sched_getaffinity(0)) if is_pinned else [None] * size
        self._lanes = [SteadyLane(replace(setup, core=core)) for core in cores]
        self._idle: queue.LifoQueue[SteadyLane] = queue.LifoQueue()
        for lane in reversed(self._lanes):
            self._idle.put(lane)
        self._threads = ThreadPoolExecutor(size)
        self._ready: Ready | None = None

    def ready(self) -> Ready:
        self._ready = self._ready or self._lanes[0].ready()
        return self._ready

    def map(
        self, jobs: Iterable[tuple[Key, Job]], kind: type[Answer]
    ) -> Iterator[tuple[Key, Answer | GraderFault]]:
        waiting = iter(jobs)
        running: dict[Future[Answer | GraderFault], Key] = {}
        while True:
            for key, job in islice(waiting, 4 * len(self._lanes) - len(running)):
                running[self._threads.submit(self._do, job, kind)] = key
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()

    def _do(self, job: Job, kind: type[Answer]) -> Answer | GraderFault:
        lane = self._idle.get()
        try:
            return lane.do(job, kind)
        except GraderFault as fault:
            return fault
        finally:
            self._idle.put(lane)

    def close(self) -> None:
        for lane in self._lanes:
            lane.interrupt()
        self._threads.shutdown(cancel_futures=True)
        for lane in self._lanes:
            lane.close()
