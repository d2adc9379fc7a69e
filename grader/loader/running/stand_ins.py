"""Lets a correct helper answer calls that were written for the student's own."""

import inspect
from collections.abc import Callable
from typing import Any


def adapt(stand_in: Callable[..., Any], own: Callable[[], object]) -> Callable[..., Any]:
    """`own` gives the student's version. It is only needed to read keywords and defaults."""
    arity: int | None = getattr(stand_in, "arity", None)

    def call(*args: Any, **kwargs: Any) -> Any:
        if arity is not None and len(args) >= arity:
            return stand_in(*args[:arity])
        try:
            bound = inspect.signature(own()).bind(*args, **kwargs)  # type: ignore[arg-type]
        except Exception:  # missing or broken: keywords can only be taken in the order written
            return stand_in(*(*args, *kwargs.values())[:arity])
        bound.apply_defaults()
        return stand_in(*(*bound.args, *bound.kwargs.values())[:arity])

    return call
