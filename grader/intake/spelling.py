"""File names as text, whichever encoding the computer that made them used."""

from grader.files import decode_text


def spell(names: list[bytes]) -> list[str]:
    """Decode the names of one folder or archive. Different names stay different."""
    spelt = {name: name.decode(errors="replace") for name in names}
    legacy = [name for name, text in spelt.items() if text.encode() != name]
    if legacy:
        # One name is too short to tell an encoding by, so they are judged together.
        guesses = (decode_text(b"\n".join(legacy)) or "").split("\n")
        spelt.update(zip(legacy, guesses, strict=False))
        if len(guesses) != len(legacy) or len(set(spelt.values()) - {""}) < len(spelt):
            spelt = {name: name.decode("cp437") for name in names}  # the zip format's default
    return [spelt[name] for name in names]
