"""Statements run out of order, so an early one may need an object as it was before a change."""

import copy
from contextlib import suppress
from typing import Any


class Snapshots:
    def __init__(self) -> None:
        # The object is held too, so that its id is not reused.
        self._taken: dict[int, list[tuple[int, Any, Any]]] = {}  # position, object, copy

    def take(self, value: Any, position: int) -> None:
        """Keep a copy of what the statement at `position` is about to change."""
        with suppress(Exception):  # not everything can be copied; `doubts` covers the rest
            self._taken.setdefault(id(value), []).append((position, value, copy.deepcopy(value)))

    def seen_from(self, value: Any, position: int) -> Any:
        later = [taken for taken in self._taken.get(id(value), ()) if taken[0] > position]
        return min(later, key=lambda taken: taken[0])[2] if later else value
