"""Final grades."""
