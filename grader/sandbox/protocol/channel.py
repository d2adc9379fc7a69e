"""Whole messages over a pair of pipes."""

from contextlib import suppress
from typing import BinaryIO

_HEADER = 4


class Closed(BaseException):
    """The other end is gone. Not an Exception, so that no check or student code swallows it."""


class TooLarge(Exception):
    """A message is over a limit of size or depth."""


class Channel:
    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    def over(cls, read_fd: int, write_fd: int) -> "Channel":
        return cls(open(read_fd, "rb"), open(write_fd, "wb"))

    def fileno(self) -> int:
        return self._reader.fileno()

    def send(self, data: bytes, flush: bool = True) -> None:
        """Without `flush`, the message may wait for the next one, which saves a wake-up."""
        try:
            self._writer.write(len(data).to_bytes(_HEADER) + data)
            if flush:
                self._writer.flush()
        except (OSError, ValueError):
            raise Closed from None

    def receive(self, limit: int = 2**32) -> bytes:
        size = int.from_bytes(self._read(_HEADER))
        if size > limit:
            raise TooLarge(f"over {limit // 2**20} MB")
        return self._read(size)

    def _read(self, size: int) -> bytes:
        try:
            data = self._reader.read(size)
        except (OSError, ValueError):
            raise Closed from None
        if len(data) < size:
            raise Closed
        return data

    def hang_up(self) -> None:
        """Say that nothing more will be sent."""
        with suppress(OSError):
            self._writer.close()

    def close(self) -> None:
        self.hang_up()
        self._reader.close()
