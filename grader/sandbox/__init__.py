"""Runs a submission in a confined worker process, and carries plain data to and from it."""
