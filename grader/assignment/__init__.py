"""Assignment folders and their settings."""

from grader.assignment.folder import Assignment, bundled_names, load_assignment
from grader.assignment.settings import Limits, Part, Settings

__all__ = ["Assignment", "Limits", "Part", "Settings", "bundled_names", "load_assignment"]
