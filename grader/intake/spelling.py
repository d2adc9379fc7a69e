"""File names as text, whichever encoding the computer that made them used."""

from urllib.parse import quote

from grader.files import decode_text


def spell(paths: list[bytes]) -> list[str]:
    """Decode the paths of one folder or archive. Different names stay different."""
    try:
        return [path.decode() for path in paths]
    except UnicodeDecodeError:
        # Name by name, so that a folder is spelt alike in the paths of all its files.
        spelt = _spellings({name for path in paths for name in path.split(b"/")})
        return ["/".join(spelt[name] for name in path.split(b"/")) for path in paths]


def _spellings(names: set[bytes]) -> dict[bytes, str]:
    spelt = {name: name.decode(errors="replace") for name in names}
    legacy = sorted(name for name, text in spelt.items() if text.encode() != name)
    # One name is too short to tell an encoding by, so they are judged together.
    guesses = dict(zip(legacy, (decode_text(b"\n".join(legacy)) or "").split("\n"), strict=False))
    taken = set(spelt.values())
    for name in legacy:
        text = guesses.get(name, "")
        if text in taken or not _keeps_its_meaning(name, text):
            text = quote(name, safe=" ()")
        spelt[name] = text
        taken.add(text)
    return spelt


def _keeps_its_meaning(name: bytes, text: str) -> bool:
    """A wrong guess may garble a name, but must not change its suffix or make it a path."""
    _, dot, suffix = name.rpartition(b".")
    same_suffix = not (dot and suffix.isascii()) or text.endswith(f".{suffix.decode()}")
    return same_suffix and bool(text.strip(".")) and "/" not in text
