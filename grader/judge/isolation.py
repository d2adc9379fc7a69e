"""Running a pass in a judge of its own, so that nothing carries over from student to student."""

import os
import select
import signal
from collections.abc import Callable

from grader.errors import GraderFault
from grader.judge.jobs import Answer, make_reply, open_reply
from grader.sandbox import processes
from grader.sandbox.protocol.channel import Channel, Closed


def in_fork(
    work: Callable[[], Answer], kind: type[Answer], memory_mb: int, main: Channel
) -> Answer:
    """Raises Closed if the main process goes away meanwhile."""
    host = os.getpid()
    reading, writing = os.pipe()
    if (judge := os.fork()) == 0:
        try:
            processes.die_with(host)
            processes.limit_memory(memory_mb)
            with os.fdopen(writing, "wb") as stream:
                stream.write(make_reply(work))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb") as answer:
        if main_is_gone := main.fileno() in select.select([reading, main.fileno()], [], [])[0]:
            os.kill(judge, signal.SIGKILL)
        data = answer.read()
    status = os.waitpid(judge, 0)[1]
    if main_is_gone:
        raise Closed
    if status:
        raise GraderFault("a judge ended before it had finished")
    return open_reply(data, kind)
