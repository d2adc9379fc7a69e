"""The main process's handle on one host. A lane does one job at a time."""

import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

import msgspec

from grader.errors import GraderFault
from grader.judge.jobs import Answer, Job, Ready, Setup, open_reply
from grader.sandbox import processes
from grader.sandbox.guards import scratch
from grader.sandbox.protocol.channel import Channel, Closed


class Lane:
    def __init__(self, setup: Setup) -> None:
        """Starts the host without waiting for it."""
        # The host makes it, so that it is removed even if this process is killed just now.
        self._workspace = Path(tempfile.gettempdir(), f"grader-{os.urandom(8).hex()}")
        import_path = os.pathsep.join(filter(None, [*setup.import_path, os.getenv("PYTHONPATH")]))
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._host = subprocess.Popen(
            processes.python_command("grader.judge.host"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | processes.STEADY_ENVIRONMENT | {"PYTHONPATH": import_path},
            start_new_session=True,  # Ctrl-C must never look like a student's crash
        )
        self._channel = Channel(cast(BinaryIO, self._host.stdout), cast(BinaryIO, self._host.stdin))
        with suppress(Closed):  # `ready` will say so
            self._channel.send(msgspec.msgpack.encode((setup, str(self._workspace))))
        self._ready: Ready | None = None

    def ready(self) -> Ready:
        """Raises InputError if the assignment is broken."""
        self._ready = self._ready or self._exchange(None, Ready)
        return self._ready

    def do(self, job: Job, kind: type[Answer]) -> Answer:
        self.ready()
        return self._exchange(job, kind)

    def _exchange(self, job: Job | None, kind: type[Answer]) -> Answer:
        try:
            if job:
                self._channel.send(msgspec.msgpack.encode(job))
            return open_reply(self._channel.receive(), kind)
        except Closed:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise GraderFault(f"a grading process ended early. {last_words}".strip()) from None

    def interrupt(self) -> None:
        """Make the host stop. Any thread may call this."""
        self._channel.hang_up()
        if not processes.can_fork():
            self._host.kill()

    def close(self) -> None:
        self._channel.hang_up()
        try:
            self._host.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._host.kill()
            self._host.wait()
        self._channel.close()
        self._errors.close()
        scratch.remove(self._workspace)
