"""Finds the code that a submission offers and runs only what the graded parts need."""

from grader.loader.instance import Instance
from grader.loader.plan import Plan, plan_submission
from grader.loader.report import LoadReport, Unavailable, Wanted

__all__ = ["Instance", "LoadReport", "Plan", "Unavailable", "Wanted", "plan_submission"]
