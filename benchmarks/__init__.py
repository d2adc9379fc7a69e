"""Measurements of the grader's speed and scale. Every one confirms the scores that it timed."""
