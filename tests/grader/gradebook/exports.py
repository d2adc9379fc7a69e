"""A made-up class in each system's gradebook, and `grader export` as a function."""

import argparse

from grader.cli import export as command
from tests.grader.gradebook.runs import handin

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 0 (70),Lab 1 (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Reyes, Inés",1001,0071,ireyes,A,4.50,,90.00
"Okafor, Tom",1002,0072,tokafor,A,5.00,7.00,80.00
"Student, Test",1999,,,A,,,
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed","Feedback comments"
"Participant 301","Inés Reyes",Submitted,,10.00,Yes,"Two
lines, ""quoted""."
"Participant 302","Tom Okafor",Submitted,7.00,10.00,Yes,
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Lab 1 [Total Pts: 10 Score] |88"
"Reyes","Inés","0071","","Needs Grading"
"Okafor","Tom","0072","","7.00"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>,\
End-of-Line Indicator
#0071,#ireyes,Reyes,Inés,,#
#0072,#tokafor,Okafor,Tom,7.00,#
"""
GRADEBOOKS = {
    "canvas": CANVAS,
    "moodle": MOODLE,
    "blackboard": BLACKBOARD,
    "brightspace": BRIGHTSPACE,
}
_IDS = {
    "canvas": ("1001", "1002"),
    "moodle": ("301", "302"),
    "blackboard": ("0071", "0072"),
    "brightspace": ("4001", "4002"),
}


def two_handins(system, first=91.5, second=80):
    names = ("reyesinés", "okafortom") if system == "canvas" else ("Inés Reyes", "Tom Okafor")
    people = zip(_IDS[system], names, (first, second), strict=True)
    return [handin(*person, layout=system) for person in people]


def export(run, system, gradebook=None, *options, column=None):
    """The exit status and the filled gradebook, as text or as bytes like the one given."""
    gradebook = GRADEBOOKS[system] if gradebook is None else gradebook
    is_text = isinstance(gradebook, str)
    source, out = run.path.parent / "gradebook.csv", run.path.parent / "out.csv"
    source.write_bytes(gradebook.encode() if is_text else gradebook)
    column = column or ("Grade" if system == "moodle" else "Lab 1")
    words = [run.path, "--to", system, "--gradebook", source, "--column", column, "--out", out]
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    status = command.run(parser.parse_args([str(word) for word in (*words, *options)]))
    return status, out.read_bytes().decode() if is_text else out.read_bytes()
