"""The self-check as the output of a notebook cell."""

from grader.assignment import Settings
from grader.reports.feedback import linked_feedback, next_step, self_check_caveat
from grader.reports.markup import render
from grader.reports.privacy import for_student
from grader.results import Result


def check_html(result: Result, settings: Settings) -> str:
    """An HTML fragment that styles only itself, and takes its colours from the notebook's."""
    result = for_student(result)
    parts = linked_feedback(result, settings)
    return render(
        "notebook.html",
        title=settings.title or settings.name,
        result=result,
        parts=parts,
        next_step=next_step(parts),
        caveat=self_check_caveat(result, settings),
    )
