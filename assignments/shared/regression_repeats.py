"""The check that a part is right when it is called again."""

from collections.abc import Callable

from grader.checks import Mismatch, fail


def check_twice(check: Callable[[], object]) -> None:
    """Run `check`, which draws new data of the same shape each time, two times over."""
    check()
    try:
        check()
    except Mismatch as mismatch:
        fail(
            f"on the second call: {mismatch}",
            "The first call is right but the second is not: something is kept between calls, "
            "such as a global or a default argument that changes.",
        )
