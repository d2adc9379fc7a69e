"""The checks for check50, which runs this module anew for each of them."""

import sys
from collections.abc import Callable

import check50
import check50.py
from checks import CHECKS


def as_check(name: str) -> Callable[..., object]:
    def run() -> None:
        if "homework" not in sys.modules:  # once a submission, as in the other tools
            sys.modules["homework"] = check50.py.import_("homework.py")
        try:
            CHECKS[name](sys.modules["homework"])
        except Exception as error:
            raise check50.Failure(str(error)) from error

    run.__name__ = run.__doc__ = name
    return check50.check()(run)


globals().update({name: as_check(name) for name in CHECKS})
