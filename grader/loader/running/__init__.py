"""Runs the statements that a name needs, when it is first looked up."""
