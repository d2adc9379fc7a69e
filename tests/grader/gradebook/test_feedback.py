import zipfile

import pytest

from grader.errors import InputError
from tests.grader.gradebook.exports import export, two_handins
from tests.grader.gradebook.runs import HEADER, handin, make_run


def feedback(run, system):
    path = run.path.parent / "feedback.zip"
    export(run, system, None, "--feedback", path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_moodle_gets_a_current_report_for_each_grade_that_is_not_withheld(tmp_path):
    run = make_run(tmp_path, two_handins("moodle", second="needs_attention"))
    name = "Inés Reyes_301_assignsubmission_file_/report.html"
    assert list(feedback(run, "moodle")) == [name]
    run.adjustments_file.write_text(HEADER + "301,,,,,,Tidy derivation\n")
    assert "Tidy derivation" in feedback(run, "moodle")[name]


def test_a_name_cannot_break_moodles_pattern_or_leave_the_zip(tmp_path):
    run = make_run(tmp_path, [handin("301", "../a_b", layout="moodle")])
    assert list(feedback(run, "moodle")) == ["a b_301_assignsubmission_file_/report.html"]


def test_the_worksheet_supplies_participants_for_other_downloads(tmp_path, capsys):
    run = make_run(tmp_path, [handin("tom_okafor"), handin("zed")])
    assert list(feedback(run, "moodle")) == ["Tom Okafor_302_assignsubmission_file_/report.html"]
    assert "zed: the feedback zip has no place" in capsys.readouterr().out


def test_brightspace_gets_the_downloads_own_names(tmp_path):
    folder = "4001-9 - Inés Reyes - Sep 14, 2026 905 PM"
    prefix = "4002-9 - Tom Okafor - Sep 14, 2026 115 PM - "
    handins = two_handins("brightspace")
    handins[0][0].sources = [f"download/{folder}/lab.py"]
    handins[1][0].sources = [f"{prefix}lab - final.py"]
    names = list(feedback(make_run(tmp_path, handins), "brightspace"))
    assert names == [f"{folder}/report.html", f"{prefix}report.html"]


@pytest.mark.parametrize(
    ("system", "message"),
    [("canvas", "for Moodle and Brightspace"), ("brightspace", "no feedback")],
)
def test_a_zip_that_could_not_be_uploaded_is_refused(tmp_path, system, message):
    with pytest.raises(InputError, match=message):
        feedback(make_run(tmp_path, two_handins(system)), system)
