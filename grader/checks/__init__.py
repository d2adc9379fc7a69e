"""Helpers for writing checks: shapes, comparisons and failures that explain themselves."""

from grader.checks.compare import assert_close, is_close
from grader.checks.failure import Mismatch, fail, require
from grader.checks.shapes import as_matrix, as_number, as_path, as_tuple, as_vector

__all__ = [
    "Mismatch",
    "as_matrix",
    "as_number",
    "as_path",
    "as_tuple",
    "as_vector",
    "assert_close",
    "fail",
    "is_close",
    "require",
]
