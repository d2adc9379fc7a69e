"""The process that runs student code. It knows no check, seed, reference or score."""

import os
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from grader.assignment.variants import Variant
from grader.loader import Instance, Plan, Unavailable, plan_submission
from grader.sandbox.arguments import is_unchanged, snapshot
from grader.sandbox.channel import Channel, Closed, TooLarge
from grader.sandbox.messages import ERROR_KINDS, OUT_OF_MEMORY, News, Raised, Task, describe
from grader.sandbox.output import Output
from grader.sandbox.peer import Named, Peer, Remote
from grader.sandbox.randomness import seed_globals
from grader.sandbox.staff_code import StaffPlan


class Worker(Peer):
    def __init__(self, channel: Channel, task: Task) -> None:
        super().__init__(channel, task.reply_limit)
        self._task = task
        self._output = Output()
        self._lock = threading.RLock()  # student code may make callbacks from several threads
        self._plan: Plan | StaffPlan | None = None
        self._instance: Instance | StaffPlan | None = None
        self._changed: list[int] = []

    def serve(self) -> NoReturn:
        while True:
            operation, args, kwargs, _ = self.receive()
            if operation == "begin":  # needs no reply
                self._begin(*args)
            else:
                self.answer(operation, args, kwargs)

    def _begin(
        self, seed: int, room: int, whole: bool, stand_ins: dict[str, tuple], variant: tuple | None
    ) -> None:
        assert self._plan
        if isinstance(self._plan, StaffPlan):
            self._plan.variant = Variant(*variant) if variant else None
        self.forget_objects()
        self._output.start(room)
        seed_globals(seed)
        helpers = {name: _with_arity(*stand_in) for name, stand_in in stand_ins.items()}
        self._instance = self._plan.instantiate(whole, helpers)

    def perform(self, operation: str, args: tuple, kwargs: dict[str, Any]) -> Any:
        if operation == "plan":
            staff, wanted = self._task.staff, self._task.wanted
            self._plan = StaffPlan(staff) if staff else plan_submission(Path.cwd(), wanted)
            return msgspec.to_builtins(self._plan.report)
        assert self._plan
        if operation == "warm":
            return self._plan.warm()
        assert self._instance
        if operation == "get":
            return self._instance.get(args[0])
        target, *rest = args
        if isinstance(target, Named):
            target = self._instance.get(str(target))
        given = [*rest, *kwargs.values()]
        before = snapshot(given)
        value = super().perform(operation, (target, *rest), kwargs)
        self._changed = [at for at, kept in enumerate(before) if not is_unchanged(given[at], kept)]
        return value

    def ask(self, operation: str, args: tuple, kwargs: dict[str, Any]) -> Any:
        with self._lock:
            return super().ask(operation, args, kwargs)

    def send(self, data: bytes) -> None:
        with self._lock:
            super().send(data)

    def news(self) -> Any:
        forbidden = sorted(self._instance.forbidden_used) if self._instance else []
        changed, self._changed = self._changed, []
        news = News(self._output.take(), changed, forbidden, threading.active_count() > 1)
        return None if news == _NO_NEWS else msgspec.to_builtins(news)

    def describe_error(self, error: BaseException) -> Raised:
        if isinstance(error, Unavailable):
            return Raised("broken" if error.broken else "missing", str(error), error.location)
        if isinstance(error, TooLarge):
            return Raised("oversized", str(error))
        raised = describe(error)
        raised.location = self._plan.locate(error) if self._plan else None
        return raised

    def rebuild_error(self, raised: Raised, operation: str) -> BaseException:
        return ERROR_KINDS[raised.kind](raised.text.removeprefix(f"{raised.kind}: "))


_NO_NEWS = News()


def _with_arity(function: Remote, arity: int | None) -> Any:
    stand_in = partial(function)
    stand_in.arity = arity  # type: ignore[attr-defined]
    return stand_in


def run(channel: Channel) -> NoReturn:
    """Serve one judge, then exit without running anything that student code registered."""
    status, leave = 1, os._exit
    try:
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(Path.cwd())
        sys.argv = [""]
        Worker(channel, msgspec.msgpack.decode(channel.receive(), type=Task)).serve()
    except Closed:
        status = 0
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        leave(status)
