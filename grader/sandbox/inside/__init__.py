"""The code of the template and of the workers."""
