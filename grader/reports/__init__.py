"""What students and staff see: pages, terminal output and files for other tools."""
