"""The two ways that work can fail without a student being to blame."""


class InputError(Exception):
    """Bad usage or input. The message names the cause and is shown without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows."""
        return [f"InputError: {self}"]


class GraderFault(Exception):
    """The grader or its machine failed. The grade is withheld, never lowered."""
