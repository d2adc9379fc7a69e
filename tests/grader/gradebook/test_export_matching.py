"""A grade must never land in somebody else's row."""

from grader.handins import Person
from tests.grader.gradebook.exports import export
from tests.grader.gradebook.runs import handin, make_run

BLACKBOARD = "Last Name,First Name,Username,Student ID,Lab 1 [Total Pts: 100 Score] |8\n"
BRIGHTSPACE = "OrgDefinedId,Last Name,First Name,Lab 1 Points Grade\n"
CANVAS = "Student,ID,SIS User ID,Section,Lab 1 (7)\n"


def column_after(tmp_path, system, gradebook, handins, *options, **fields):
    _, text = export(make_run(tmp_path, handins, **fields), system, gradebook, *options)
    return [line.rpartition(",")[2] for line in text.splitlines()[1:]]


def test_a_canvas_id_is_not_taken_for_a_student_number(tmp_path):
    rows = "Ann,11,12,A,\nBen,12,11,A,\nCy,14,13,A,\n"
    handins = [handin("11", layout="canvas"), handin("13", layout="canvas")]
    assert column_after(tmp_path, "canvas", CANVAS + rows, handins) == ["80.00", "", ""]


def test_ids_that_differ_in_zeros_stay_apart(tmp_path):
    handins = [handin("007", outcome=70), handin("7", outcome=10)]
    rows = "A,A,7,,\nB,B,007,,\n"
    assert column_after(tmp_path, "blackboard", BLACKBOARD + rows, handins) == ["10.00", "70.00"]


def test_zeros_that_a_spreadsheet_dropped_do_not_matter(tmp_path):
    rows = "A,A,7,,\n"
    assert column_after(tmp_path, "blackboard", BLACKBOARD + rows, [handin("007")]) == ["80.00"]


def test_two_handins_for_one_row_fill_nothing(tmp_path, capsys):
    handins = [handin("ann", outcome=70), handin("s1", outcome=10)]
    rows = "Ng,Ann,ann,s1,5\n"
    assert column_after(tmp_path, "blackboard", BLACKBOARD + rows, handins) == ["5"]
    assert "fits several hand-ins: ann, s1" in capsys.readouterr().out


def test_brightspace_matches_unique_names_and_says_so(tmp_path, capsys):
    handins = [
        handin("1", "Wei Li", layout="brightspace"),
        handin("2", "Ann Ng", layout="brightspace"),
    ]
    rows = "#1,Li,Wei,\n#2,Li,Wei,\n#3,Ng,Ann,\n"
    assert column_after(tmp_path, "brightspace", BRIGHTSPACE + rows, handins) == ["", "", "80.00"]
    printed = capsys.readouterr().out
    assert "1 (Wei Li) may be on line 2 or 3" in printed
    assert "2 (Ann Ng): matched to 3 (Ann Ng) by name alone" in printed


def test_a_roster_links_brightspaces_ids(tmp_path):
    roster = tmp_path / "link.csv"
    roster.write_text("User ID,OrgDefinedId\n1,s2\n2,s1\n")
    handins = [handin("1", "Wei Li", layout="brightspace")]
    gradebook = BRIGHTSPACE + "#s1,Li,Wei,\n#s2,Li,Wei,\n"
    column = column_after(tmp_path, "brightspace", gradebook, handins, "--roster", roster)
    assert column == ["", "80.00"]


def test_every_member_of_a_group_gets_its_grade(tmp_path):
    members = [Person(id="s1"), Person(id="x", aliases=["ben"])]
    handins = [handin("s1", layout="gradescope", members=members)]
    rows = "A,A,ann,s1,\nB,B,ben,s2,\nC,C,cy,s3,\n"
    column = column_after(tmp_path, "blackboard", BLACKBOARD + rows, handins)
    assert column == ["80.00", "80.00", ""]


def test_a_roster_gives_a_canvas_group_its_members(tmp_path):
    roster = "student id,group\n21,Team 3\n22,Team 3\n23,Team 4\n"
    rows = "Ann,11,21,A,\nBen,12,22,A,\nCy,21,23,A,\n"
    handins = [handin("11", "team3", layout="canvas")]
    column = column_after(tmp_path, "canvas", CANVAS + rows, handins, roster=roster)
    assert column == ["80.00", "80.00", ""]


def test_a_moodle_groups_number_is_not_a_participants(tmp_path):
    sheet = "Tunniste,Nimi,Ryhmä,Maximum Grade,Grade\n" + "".join(
        f"Osallistuja {number},{name},{group},100,\n"
        for number, name, group in [(45, "Ann", "Red"), (46, "Ben", "Blue"), (47, "Cy", "Blue")]
    )
    handins = [handin("45", "Blue", layout="moodle")]
    assert column_after(tmp_path, "moodle", sheet, handins) == ["", "80.00", "80.00"]
