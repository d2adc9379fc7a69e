"""Lets a correct helper answer calls that were written for the student's own."""

import inspect
from collections.abc import Callable
from typing import Any


def adapt(stand_in: Callable[..., Any], own: Callable[[], object]) -> Callable[..., Any]:
    """`own` gives the student's version. It is only needed to read keywords and defaults."""
    arity: int | None = getattr(stand_in, "arity", None)
    keywords: list[str] = getattr(stand_in, "keywords_only", [])

    def call(*args: Any, **kwargs: Any) -> Any:
        named = {name: kwargs[name] for name in keywords if name in kwargs}
        if arity is not None and (len(args) == arity or (len(args) > arity and not keywords)):
            return stand_in(*args[:arity], **named)
        try:
            bound = inspect.signature(own()).bind(*args, **kwargs)  # type: ignore[arg-type]
        except Exception:  # missing or broken: keywords can only be taken in the order written
            others = (value for name, value in kwargs.items() if name not in named)
            return stand_in(*(*args, *others)[:arity], **named)
        bound.apply_defaults()
        named |= {name: bound.arguments[name] for name in keywords if name in bound.arguments}
        others = (value for name, value in bound.kwargs.items() if name not in named)
        return stand_in(*(*bound.args, *others)[:arity], **named)

    return call
