"""Finds the code that a submission offers and runs only what the graded parts need."""

from grader.loader.plan import Plan, plan_submission
from grader.loader.report import LoadReport, Unavailable, Wanted
from grader.loader.running.instance import Instance

__all__ = ["Instance", "LoadReport", "Plan", "Unavailable", "Wanted", "plan_submission"]
