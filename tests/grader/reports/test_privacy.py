"""Every way that a result reaches a student, against every way that it reaches staff."""

import json

import msgspec
import pytest

from grader.reports import gradescope, junit, notebook, terminal
from grader.reports.privacy import for_student
from grader.reports.publish import publish
from tests.grader.reports.samples import HALF, SECRET, make_run, printed, result, settings


def pages(one, folder):
    run = make_run(folder, [one])
    publish(run)
    return run.report_file("s1").read_text("utf-8"), run.staff_view_file("s1").read_text("utf-8")


def gradescope_as_shown(one, _):
    document = gradescope.results_json(one, "visible")
    del document["extra_data"]  # Gradescope never shows it
    return json.dumps(document)


FOR_STUDENTS = {
    "record": lambda one, _: msgspec.json.encode(for_student(one)).decode(),
    "report": lambda one, folder: pages(one, folder)[0],
    "terminal": lambda one, _: printed(terminal.print_check, one, settings()),
    "notebook": lambda one, _: notebook.check_html(one, settings()),
    "junit": lambda one, _: junit.junit_xml([one], staff=False).decode(),
    "gradescope": gradescope_as_shown,
}
FOR_STAFF = {
    "staff view": lambda one, folder: pages(one, folder)[1],
    "junit": lambda one, _: junit.junit_xml([one], staff=True).decode(),
}


def flagged(status):
    one = result(gradient=status, diagnosis=HALF)
    one.flags = [f"{SECRET} flag"]
    return one


@pytest.mark.parametrize("status", ["failed", "error", "grader_error"])
@pytest.mark.parametrize("way", FOR_STUDENTS)
def test_students_get_title_and_diagnosis_but_no_hidden_data(way, status, tmp_path):
    shown = FOR_STUDENTS[way](flagged(status), tmp_path)
    assert SECRET not in shown
    assert all(text in shown for text in ("Works on random data.", HALF, "public message"))


@pytest.mark.parametrize("way", FOR_STAFF)
def test_staff_get_the_hidden_data(way, tmp_path):
    shown = FOR_STAFF[way](flagged("failed"), tmp_path)
    for kind in ("message", "call", "output", "line", "flag"):
        assert f"{SECRET} {kind}" in shown
    assert f"test_gradient[{SECRET}]" in shown
