"""Keeping the start of what student code prints, and making the rest cost nothing."""

import builtins
import io
import sys
from typing import Any


class Output(io.RawIOBase):
    name = "<stdout>"

    def __init__(self) -> None:
        self._kept = bytearray()
        self._room = 0
        self._stream: io.TextIOWrapper | None = None
        self._print = builtins.print
        builtins.print = self._print_if_room

    def start(self, room: int) -> None:
        """Capture both streams anew, whatever the last check did to them."""
        self._kept.clear()
        self._room = room
        self._stream = io.TextIOWrapper(self, "utf-8", "replace", write_through=True)
        sys.stdout = sys.stderr = self._stream

    @property
    def has_room(self) -> bool:
        return self._room > 0

    def take(self) -> str:
        text = self._kept.decode(errors="replace")
        self._kept.clear()
        return text

    def _print_if_room(self, *values: object, file: Any = None, **options: Any) -> None:
        # Formatting an array takes far longer than a step of most algorithms.
        if self.has_room or (file or sys.stdout) is not self._stream:
            self._print(*values, file=file, **options)

    def write(self, data: Any) -> int:
        if self._room > 0:
            self._kept += data[: self._room]
            self._room -= len(data)
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # leads nowhere

    def close(self) -> None:
        """Stay open: each discarded stream would close what the next one needs."""
