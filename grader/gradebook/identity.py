"""Finding people by an id or a name, however a spreadsheet or an LMS has spelled it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

Owner = TypeVar("Owner", bound=Hashable)

# Brightspace writes #007; people and spreadsheets protect the zeros as '007 or ="007".
_WRAPPED = re.compile(r"""[#'](.+)|="(.+)"|(\d+)\.0+""")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f]")
_SEPARATORS = re.compile(r"[\s!-/:-@\[-`{-~’·，]+")


def bare_id(text: str) -> str:
    wrapped = _WRAPPED.fullmatch(text)
    return (wrapped[1] or wrapped[2] or wrapped[3]) if wrapped else text


def rounding_problem(text: str) -> str | None:
    """Says so if a spreadsheet has shown a long id as 1.2E+11, which loses its digits."""
    if not _ROUNDED.fullmatch(text):
        return None
    return (
        f"a spreadsheet has rounded the id `{text}`; format the column as text and enter it again"
    )


def name_key(name: str) -> str:
    return "".join(_words(name))


def _words(name: str) -> list[str]:
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", name)).casefold()
    return [word for word in _SEPARATORS.split(folded) if word]


def _id_key(text: str) -> str:
    return unicodedata.normalize("NFKC", bare_id(text)).casefold()


class Directory(Generic[Owner]):
    """Every look-up returns all who fit equally well, so that callers never pick one blindly."""

    def __init__(self) -> None:
        self._exact: dict[str, set[Owner]] = defaultdict(set)
        self._folded: dict[str, set[Owner]] = defaultdict(set)
        self._unpadded: dict[str, set[Owner]] = defaultdict(set)
        self._names: dict[str, set[Owner]] = defaultdict(set)

    def add_id(self, text: str, owner: Owner) -> None:
        key = _id_key(text)
        self._exact[text].add(owner)
        self._folded[key].add(owner)
        if key.isdigit() and key.startswith("0"):
            self._unpadded[key.lstrip("0") or "0"].add(owner)

    def add_name(self, name: str, owner: Owner) -> None:
        words = _words(name)[:12]
        for turn in range(len(words)):  # the family name may come first or last
            self._names["".join(words[turn:] + words[:turn])].add(owner)

    def by_id(self, text: str) -> set[Owner]:
        key = _id_key(text)
        return self._exact.get(text) or self._folded.get(key) or self._but_for_zeros(key)

    def by_similar_id(self, text: str) -> set[Owner]:
        """Everyone whose id a spreadsheet could have turned into this one."""
        key = _id_key(text)
        return self._folded.get(key, set()) | self._unpadded.get(key, set())

    def by_name(self, name: str) -> set[Owner]:
        return self._names.get(name_key(name), set())

    def _but_for_zeros(self, key: str) -> set[Owner]:
        if key.isdigit() and key.startswith("0"):
            return self._folded.get(key.lstrip("0") or "0", set())
        return self._unpadded.get(key, set())
