"""Reads the cells of a notebook of any format version."""

from typing import Any

import nbformat

from grader.loader.documents import Cell, Unreadable


def notebook_cells(file: str, text: str) -> list[Cell]:
    try:
        # Not `nbformat.reads`: validation is slow, and a repeated cell id should cost nothing.
        notebook = nbformat.convert(nbformat.reader.reads(text, object_hook=_bare), 4)
        return [
            Cell(file, number, cell.get("source") or "", cell.get("cell_type") == "code")
            for number, cell in enumerate(notebook.cells, 1)
        ]
    except Exception as error:  # nbformat lets out whatever a malformed file causes
        raise Unreadable("a damaged or cut-off notebook that Jupyter could not open") from error


def _bare(node: dict[str, Any]) -> dict[str, Any]:
    """Drop outputs and metadata while reading, so that neither their size nor faults matter."""
    if "cell_type" in node:
        node.pop("attachments", None)
        node.update(metadata={}, outputs=[])
    elif "cells" in node or "worksheets" in node:
        node["metadata"] = {}
        node.setdefault("nbformat", 4 if "cells" in node else 3)
    return node
