"""The algorithms behind the bundled assignments, in NumPy alone."""
