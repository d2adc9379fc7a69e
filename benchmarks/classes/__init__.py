"""What grading a whole class of a bundled assignment costs."""
