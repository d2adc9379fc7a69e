"""Works out, without running a file, which statements give each name its value."""
