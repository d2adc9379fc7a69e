"""The judge's end of the line to one worker. Nothing that arrives on it is trusted."""

import sys
from collections import deque
from dataclasses import dataclass, field
from typing import Any, NoReturn

import msgspec

from grader.assignment import Settings
from grader.judge.stand_ins import Helper
from grader.sandbox.channel import Closed, TooLarge
from grader.sandbox.codec import Malformed
from grader.sandbox.launcher import WorkerProcess
from grader.sandbox.messages import ERROR_KINDS, LONGEST_TEXT, News, Raised
from grader.sandbox.peer import Peer
from grader.sandbox.watchdog import Interrupted, Watchdog

__tracebackhide__ = True

_LARGEST_REQUEST = 2**31
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "_pytest", "pytest", "grader"}


class Stopped(BaseException):
    """Ends a check at once. Not an Exception, so that no check mistakes it for an answer."""


@dataclass
class Observation:
    """What has been seen during one check."""

    room: int = 0
    output: str = ""
    changed: set[int] = field(default_factory=set)
    forbidden: set[str] = field(default_factory=set)
    last_call: tuple[tuple, dict[str, Any]] | None = None
    last_returned: bool = False
    answers: deque[Any] = field(default_factory=lambda: deque(maxlen=8))
    fatal: Raised | None = None  # these two fail the check even if they were caught
    failed_callback: BaseException | None = None


def _is_open(owner: object, attribute: str) -> bool:
    """Attributes lead from a callback or a library's object to everything the judge knows."""
    library = type(owner).__module__.partition(".")[0]
    return not (callable(owner) or library in _LIBRARIES or attribute.startswith("_"))


class Conversation(Peer):
    def __init__(self, process: WorkerProcess, watchdog: Watchdog, settings: Settings) -> None:
        super().__init__(process.channel, _LARGEST_REQUEST)
        self.seen: Observation | None = None
        self.exit_status: int | None = None
        self._process = process
        self._watchdog = watchdog
        self._settings = settings
        self._unanswered = 0
        self._threads_left = False

    @property
    def is_reusable(self) -> bool:
        return self.exit_status is None and not self._unanswered and not self._threads_left

    def ask(self, operation: str, args: tuple, kwargs: dict[str, Any]) -> Any:
        if (seen := self.seen) is None:
            raise RuntimeError("student code can be used only during a check")
        if seen.fatal:
            raise Stopped(seen.fatal.text)
        if operation == "call":
            seen.last_call, seen.last_returned = (args, kwargs), False
        self._unanswered += 1
        try:
            value = super().ask(operation, args, kwargs)
        except Malformed:
            self._stop(Raised("garbled", ""))
        except Closed:
            self._watchdog.waiting = True  # a worker that only closed its end is still timed
            self.exit_status = self._process.wait()
            self._watchdog.waiting = False
            self._stop(Raised("ended", ""))
        if seen.failed_callback:
            raise seen.failed_callback
        if operation == "call":
            seen.answers.append(value)
            seen.last_returned = True
        return value

    def send(self, data: bytes) -> None:
        self._watchdog.waiting = True
        try:
            super().send(data)
        finally:
            self._watchdog.waiting = False

    def receive(self) -> tuple:
        self._watchdog.waiting = True
        try:
            data = self.channel.receive(self._settings.limits.reply_mb * 2**20)
        except TooLarge as error:
            self._stop(Raised("oversized", str(error)))
        finally:
            self._watchdog.waiting = False
        self._watchdog.messages += 1
        return self.decode(data)

    def perform(self, operation: str, args: tuple, kwargs: dict[str, Any]) -> Any:
        if type(args) is not tuple or type(kwargs) is not dict:
            raise TypeError("not a call")
        if operation in ("getattr", "setattr") and not _is_open(args[0], args[1]):
            raise AttributeError(f"{type(args[0]).__name__} has no attribute {args[1]!r}")
        if isinstance(args[0], Helper):
            with self._watchdog.standing_in():
                return super().perform(operation, args, kwargs)
        return super().perform(operation, args, kwargs)

    def describe_error(self, error: BaseException) -> Raised:
        if isinstance(error, Stopped | Interrupted | KeyboardInterrupt) or self.seen is None:
            raise error
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            self.seen.failed_callback = self.seen.failed_callback or error
            return Raised("RuntimeError", "the check has rejected this call")
        return super().describe_error(error)

    def rebuild_error(self, raised: Raised, operation: str) -> BaseException:
        assert self.seen
        raised.text = raised.text[:LONGEST_TEXT]
        if place := raised.location:
            raised.location = msgspec.structs.replace(
                place, file=place.file[:LONGEST_TEXT], text=place.text[:LONGEST_TEXT]
            )
        if self.seen.failed_callback:
            return self.seen.failed_callback
        if raised.kind not in ERROR_KINDS or raised.kind == "MemoryError":
            self._stop(raised)
        error = ERROR_KINDS[raised.kind](raised.text.partition(": ")[2])
        error.raised = raised  # type: ignore[attr-defined]
        return error

    def hear(self, news: Any) -> None:
        assert self.seen
        self._unanswered -= 1
        self._threads_left = False
        if news is not None:
            news = msgspec.convert(news, News)
            self.seen.output += news.output[: self.seen.room - len(self.seen.output)]
            self.seen.changed.update(at for at in news.changed if 0 <= at < 32)
            self.seen.forbidden.update(set(news.forbidden) & set(self._settings.forbidden))
            self._threads_left = news.threads_left

    def _stop(self, raised: Raised) -> NoReturn:
        assert self.seen
        self.seen.fatal = self.seen.fatal or raised
        raise Stopped(raised.text) from None

    def close(self) -> None:
        if self.exit_status is None:
            self._watchdog.kill()
            self.exit_status = self._process.wait()
        self._watchdog.close()
        self.channel.close()
