"""An auto-grader for numerical homework."""
