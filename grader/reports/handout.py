"""The handout as one page that needs no network and no script."""

import base64
import html
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.errors import InputError
from grader.reports.math_font import math_font

LARGEST_IMAGE = 10_000_000

_INLINE_FORMULA = re.compile(r"(?<![\\$])\$(?![\s$])[^$`\n]+(?<![\s\\])\$(?!\d)")
_BAR = "\ufdd0"  # a non-character; stands for `|` in a formula, where a table would cut the cell
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HARMLESS_TAG = re.compile(r"&lt;(/?(?:br|sub|sup|kbd|details|summary) ?/?)&gt;")
_MACROS = {"argmin": r"\operatorname*{arg\,min}", "argmax": r"\operatorname*{arg\,max}"}


def handout_html(markdown: str, title: str, folder: Path) -> str:
    """Render CommonMark with tables and `$` mathematics. Images are read from `folder`."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(anchors_plugin, max_level=4)
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    tokens = parser.parse(_INLINE_FORMULA.sub(lambda m: m[0].replace("|", _BAR), markdown))
    converter = LatexToMathML(
        macros=_MACROS, global_group=True, fancy_error=False, allow_unreliable_rendering=True
    )
    formulas = []
    for block in tokens:
        for token in block.children or [block]:
            if token.type.startswith("math_"):
                token.content = _typeset(token, converter)
                token.type = "html_inline"
                formulas.append(token.content)
            elif token.type.startswith("html_"):
                escaped = html.escape(_COMMENT.sub("", token.content))
                token.content = _HARMLESS_TAG.sub(r"<\1>", escaped)
            elif token.type == "image":
                token.attrs["src"] = _embed_image(str(token.attrs["src"]), folder)
    body = parser.renderer.render(tokens, parser.options, {}).replace(_BAR, "|")
    body = body.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )
    font = math_font(html.unescape("".join(formulas))) if formulas else None
    templates = Environment(loader=PackageLoader("grader.reports"), autoescape=True)
    return templates.get_template("handout.html").render(
        title=title,
        has_heading=any(token.tag == "h1" for token in tokens),
        body=body,
        font=font and _data_url("font/woff", font),
    )


def _typeset(token: Token, converter: LatexToMathML) -> str:
    latex = token.content.replace(_BAR, "|").strip()
    display = token.markup == "$$"
    try:
        mathml = converter.convert_with_global_state(latex, displaystyle=display)
    except LatexError as error:
        formula = token.markup + " ".join(latex.split()) + token.markup
        raise InputError(f"the handout's formula {formula} is not valid LaTeX: {error}") from None
    return f'<span class="{"wide" if display else "formula"}">{mathml}</span>'


def _embed_image(address: str, folder: Path) -> str:
    if address.startswith("data:"):
        return address
    name = unquote(address).replace("\\", "/")
    problem = f"the handout's image {name}"
    if urlsplit(address).scheme or address.startswith("//"):
        raise InputError(f"{problem} would not show offline: save it in {folder}")
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise InputError(f"{problem} is not a file in {folder}")
    kind = mimetypes.guess_type(path.name)[0] or ""
    if not kind.startswith("image/"):
        raise InputError(f"{problem} is not a picture such as a PNG, JPEG or SVG file")
    if path.stat().st_size > LARGEST_IMAGE:
        raise InputError(f"{problem} is larger than the limit of {LARGEST_IMAGE // 10**6} MB")
    return _data_url(kind, path.read_bytes())


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
