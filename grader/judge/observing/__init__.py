"""Watching one submission take checks, and saying what happened in each."""
