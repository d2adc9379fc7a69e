"""The same class, checks and cores in other graders and in this one."""
