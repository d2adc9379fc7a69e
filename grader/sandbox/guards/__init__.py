"""What keeps a worker in, and within its limits."""
