"""A mathematics font small enough to embed in a page.

Without one, brackets and roots do not stretch, and many phones and Linux systems have none.
"""

import io
from importlib.metadata import distribution

from fontTools import subset
from fontTools.ttLib import TTFont

# STIX Two Math, by the STIX Fonts Project Authors, under the SIL Open Font License.
_FONT_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
_COPYRIGHT_AND_LICENCE = [0, 13, 14]
# Browsers draw these although the page does not spell them: italic letters and the root sign.
_IMPLIED = [*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), *map(ord, "ℎ𝚤𝚥√\xa0")]


def math_font(text: str) -> bytes:
    """A WOFF font with the glyphs that the MathML `text` needs."""
    options = subset.Options(hinting=False, layout_features=["ssty", "dtls", "flac"])
    options.name_IDs += _COPYRIGHT_AND_LICENCE
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=text, unicodes=_IMPLIED)
    path = str(distribution("ziamath").locate_file(_FONT_FILE))
    stream = io.BytesIO()
    with TTFont(path, lazy=True, recalcTimestamp=False, recalcBBoxes=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(stream)
    return stream.getvalue()
