"""Grading a class or one submission: what needs doing, and where it runs."""
