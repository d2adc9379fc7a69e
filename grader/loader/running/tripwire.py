"""What importing a forbidden or absent library gives: harmless to hold, an error to use."""

from collections.abc import Callable
from typing import Any, NoReturn

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_USES = [
    *"call getitem setitem iter next len contains enter exit mro_entries array".split(),  # noqa: SIM905
    *"neg pos abs invert int float complex index round lt le gt ge".split(),  # noqa: SIM905
    *(side + operation for operation in _ARITHMETIC.split() for side in ("", "r")),
]


class ForbiddenLibrary(Exception):
    """A library that the assignment rules out was used."""


class Tripwire:
    def __init__(self, name: str, trip: Callable[[], NoReturn]) -> None:
        self.__name = name
        self.__trip = trip

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__version__":
            return "0"
        if attribute.startswith(("__", "_Tripwire")):
            raise AttributeError(attribute)
        return Tripwire(f"{self.__name}.{attribute}", self.__trip)

    def __repr__(self) -> str:
        return f"<unavailable {self.__name}>"

    def __instancecheck__(self, instance: object) -> bool:
        return False  # `isinstance(x, torch.Tensor)` gains nothing from the library

    def _use(self, *args: object, **kwargs: object) -> NoReturn:
        self.__trip()


for _name in _USES:
    setattr(Tripwire, f"__{_name}__", Tripwire._use)
