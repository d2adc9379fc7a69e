"""Finds the code that a submission offers and runs only what the graded parts need."""
