"""Runs checks against a worker and turns their outcomes into a result."""
