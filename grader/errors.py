"""The two ways that work can fail without a student being to blame."""


class InputError(Exception):
    """Bad usage or input. The message names the cause and is shown without a traceback."""


class GraderFault(Exception):
    """The grader or its machine failed. The grade is withheld, never lowered."""
