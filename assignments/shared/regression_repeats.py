"""The check that a part is right when it is called again."""

from collections.abc import Callable

from assignments.shared.classification_checks import blamed_on


def check_twice(check: Callable[[], object]) -> None:
    """Run `check`, which draws new data of the same shape each time, two times over."""
    check()
    with blamed_on(
        "The first call is right but the second is not: something is kept between calls, such "
        "as a global or a default argument that changes."
    ):
        check()
