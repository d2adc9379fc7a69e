"""How much one hand-in may hold."""

MOST_BYTES = 500 * 2**20
MOST_FILES = 50_000
DEEPEST_ARCHIVE = 3
DEEPEST_FOLDER = 100
# Junk and the archives themselves count against neither limit, but passing over them takes time.
MOST_ARCHIVE_BYTES = 4 * MOST_BYTES
MOST_ARCHIVE_ENTRIES = 3 * MOST_FILES

TOO_LARGE = f"The hand-in is larger than the limit of {MOST_BYTES // 2**20} MB unpacked."
TOO_MANY = f"The hand-in has more than the limit of {MOST_FILES:,} files."
TOO_DEEP = f"The hand-in has archives nested deeper than the limit of {DEEPEST_ARCHIVE}."
TOO_MANY_FOLDERS = f"The hand-in has folders nested deeper than the limit of {DEEPEST_FOLDER}."


class Refused(Exception):
    """One hand-in cannot be graded. The message says why, as a sentence."""
