import pytest

from grader.errors import InputError
from tests.grader.gradebook.exports import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    GRADEBOOKS,
    MOODLE,
    export,
    two_handins,
)
from tests.grader.gradebook.runs import HEADER, LATE, handin, make_run

FIRST_CELL = {
    "canvas": ("4.50,,", "4.50,9.15,"),
    "moodle": ("Submitted,,", "Submitted,9.15,"),
    "blackboard": ("Needs Grading", "9.15"),
    "brightspace": ("Inés,,", "Inés,9.15,"),
}
each_system = pytest.mark.parametrize("system", GRADEBOOKS)


def filled(system, second="8.00"):
    return GRADEBOOKS[system].replace(*FIRST_CELL[system]).replace("7.00", second)


@each_system
@pytest.mark.parametrize(
    ("encoding", "mark", "newline"),
    [
        ("utf-8", "", "\n"),
        ("utf-8", "\ufeff", "\r\n"),
        ("utf-16-le", "\ufeff", "\r\n"),
        ("utf-16-be", "\ufeff", "\n"),
        ("cp1252", "", "\r\n"),
    ],
)
def test_only_the_columns_cells_change(tmp_path, system, encoding, mark, newline):
    def saved(text):
        return (mark + text.replace("\n", newline)).encode(encoding)

    run = make_run(tmp_path, two_handins(system))
    assert export(run, system, saved(GRADEBOOKS[system])) == (0, saved(filled(system)))


@each_system
@pytest.mark.parametrize(("delimiter", "mark"), [(";", ","), (";", "."), ("\t", ",")])
def test_delimiter_and_decimal_mark_are_kept(tmp_path, system, delimiter, mark):
    def saved(text):
        return text.replace(", ", "~").replace(",", delimiter).replace(".", mark).replace("~", ", ")

    run = make_run(tmp_path, two_handins(system))
    assert export(run, system, saved(GRADEBOOKS[system]))[1] == saved(filled(system))


@each_system
def test_a_title_and_a_footer_change_no_grade(tmp_path, system):
    run, page = make_run(tmp_path, two_handins(system)), "Autumn term\n\n{}\nTotal\n"
    assert export(run, system, page.format(GRADEBOOKS[system]))[1] == page.format(filled(system))


def test_a_decimal_comma_between_commas_is_quoted(tmp_path):
    run = make_run(tmp_path, two_handins("moodle"))
    assert ',"9,15",' in export(run, "moodle", MOODLE.replace("10.00", '"10,00"'))[1]


@each_system
@pytest.mark.parametrize(
    ("outcome", "status"), [("needs_attention", 0), ("grader_error", 3), (None, 0)]
)
def test_a_withheld_grade_is_listed_and_blanks_nothing(tmp_path, capsys, system, outcome, status):
    run = make_run(tmp_path, two_handins(system, second=outcome))
    assert export(run, system) == (status, filled(system, second="7.00"))
    assert "Withheld, so not exported (1)" in capsys.readouterr().out


def test_zero_is_a_grade_and_the_change_is_listed(tmp_path, capsys):
    run = make_run(tmp_path, two_handins("canvas", second=0))
    assert export(run, "canvas")[1] == filled("canvas", second="0.00")
    assert "7.00 is now 0.00" in capsys.readouterr().out


def test_the_current_adjustments_apply_each_time(tmp_path, capsys):
    run = make_run(tmp_path, two_handins("canvas"))
    assert export(run, "canvas")[1] == filled("canvas")
    run.adjustments_file.write_text(HEADER + "1002,,,+25\n")
    assert export(run, "canvas")[1] == filled("canvas", second="10.50")
    assert "above the maximum" in capsys.readouterr().out
    assert "1002,105," in run.grades_file.read_text()


def test_strangers_and_absentees_are_listed(tmp_path, capsys):
    run = make_run(tmp_path, [handin("0071", outcome=91.5), handin("zed\x1b[2J")])
    assert export(run, "canvas")[1] == filled("canvas", second="7.00")
    printed = capsys.readouterr().out
    assert "zed\\x1b[2J has no row" in printed
    assert "No hand-in, so left as they are (1):\n  1002 (Okafor, Tom)" in printed


def test_late_work_with_no_time_is_pointed_out(tmp_path, capsys):
    run = make_run(tmp_path, [handin("1001", layout="canvas", marked_late=True)], late=LATE)
    export(run, "canvas")
    assert "1001: The LMS marks this late" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("system", "old", "new"),
    [("canvas", "7.00", "EX"), ("moodle", "7.00,10.00,Yes", "7.00,10.00,No")],
)
def test_excused_and_locked_grades_stay(tmp_path, capsys, system, old, new):
    run = make_run(tmp_path, two_handins(system))
    assert new in export(run, system, GRADEBOOKS[system].replace(old, new))[1]
    assert "Left as the gradebook has them (1)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("score", "most", "expected"), [(91.25, "10", "9.13"), (100, "2.5551", "2.5551")]
)
def test_halves_round_up_but_not_past_the_maximum(tmp_path, score, most, expected):
    run = make_run(tmp_path, two_handins("blackboard", first=score))
    assert f'"{expected}"' in export(run, "blackboard", None, "--max", most)[1]


def test_an_unstated_maximum_is_said(tmp_path, capsys):
    run = make_run(tmp_path, two_handins("brightspace"))
    bare = BRIGHTSPACE.replace(" <Numeric MaxPoints:10 Weight:5>", "")
    assert ",91.50," in export(run, "brightspace", bare)[1]
    assert "does not state the column's maximum" in capsys.readouterr().out
    assert ",18.30," in export(run, "brightspace", bare, "--max", 20)[1]


@pytest.mark.parametrize(
    ("system", "gradebook", "column", "expected"),
    [
        (
            "blackboard",
            "姓,名,使用者名稱,实验 [总分: 20 分数] |88\n李,雷,0071,\n",
            "实验",
            "0071,18.30",
        ),
        (
            "moodle",
            "ID-Nr.;Name;Bewertung;Bestwertung\nTeilnehmer/in301;Inés Reyes;;20,00\n",
            "Bewertung",
            ";18,30;",
        ),
        (
            "moodle",
            "ID;Vollständiger Name;Bewertung;Bestwertung\nTeilnehmer/in301;Inés Reyes;;20,00\n",
            "bewertung",
            ";18,30;",
        ),
        (
            "moodle",
            "First name,Last name,Assignment: Lab 1 (Real)\nInés,Reyes,-\n",
            "Lab 1",
            "Reyes,91.50",
        ),
        (
            "canvas",
            "Student;ID;Section;Lab (7)\n    Mögliche Punkte;;;1.000,00\nR;1001;A\n",
            "Lab (7)",
            "R;1001;A;915,00\n",
        ),
    ],
)
def test_other_languages_and_shapes(tmp_path, system, gradebook, column, expected):
    run = make_run(tmp_path, two_handins(system))
    assert expected in export(run, system, gradebook, column=column)[1]


@pytest.mark.parametrize(
    ("system", "gradebook", "column", "message"),
    [
        ("canvas", CANVAS, "Lab", "no column `Lab`; it has .*Lab 0, Lab 1"),
        ("canvas", CANVAS.replace("Lab 0", "Lab 1"), "Lab 1", r"`Lab 1 \(70\)` and"),
        ("canvas", CANVAS, "Current Score", "does not take grades"),
        ("canvas", CANVAS, "ID", "does not take grades"),
        ("canvas", CANVAS.replace("10.00", "0.00"), "Lab 1", "--max"),
        (
            "canvas",
            CANVAS.replace("100", "200").replace("Reyes", "R").replace("Tom", "T"),
            "Lab 1",
            "no hand-in",
        ),
        ("canvas", CANVAS.replace("10.00", ""), "Lab 1", "no maximum"),
        ("brightspace", BRIGHTSPACE.replace("MaxPoints", "Punkte"), "Lab 1", "no maximum"),
        ("canvas", BLACKBOARD, "Lab 1", "looks like a gradebook of blackboard"),
        ("canvas", "", "Lab 1", "lists no students"),
        ("canvas", b"PK\x03\x04", "Lab 1", "workbook"),
        ("moodle", MOODLE, "Maximum Grade", "does not take grades"),
        ("moodle", MOODLE.replace("10.00", '"Fail\nPass"'), "Grade", "not a number of points"),
        ("blackboard", BLACKBOARD.replace("10 Score", "up to 10"), "Lab 1", "does not take"),
        ("blackboard", BLACKBOARD.replace("Score", "Percentage"), "Lab 1", "not points"),
        ("blackboard", BLACKBOARD.replace("10 ", "1,000 "), "Lab 1", "1 or 1000"),
        ("brightspace", BRIGHTSPACE.replace("Points Grade", "Text Grade"), "Lab 1", "not points"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause_and_write_nothing(tmp_path, system, gradebook, column, message):
    with pytest.raises(InputError, match=message):
        export(make_run(tmp_path, two_handins(system)), system, gradebook, column=column)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("target", ["gradebook.csv", "run/adjustments.csv", "run", "absent/x.csv"])
def test_out_never_replaces_an_input(tmp_path, target):
    run = make_run(tmp_path, two_handins("canvas"))
    with pytest.raises(InputError, match="--out"):
        export(run, "canvas", None, "--out", tmp_path / target)
    assert (tmp_path / "gradebook.csv").read_bytes() == CANVAS.encode()
