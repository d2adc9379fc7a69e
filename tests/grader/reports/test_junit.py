from xml.etree.ElementTree import fromstring

from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.reports.junit import junit_xml
from tests.grader.reports.samples import MARKUP, result, withheld


def test_a_suite_for_each_student_and_a_case_for_each_check():
    results = [result("s1"), result("s2", loss="failed", gradient="timeout")]
    root = fromstring(junit_xml(iter(results), staff=False))
    assert root.attrib == {"tests": "12", "failures": "2", "errors": "2"}
    assert root[1].attrib == {"name": "s2", "tests": "6", "failures": "2", "errors": "2"}
    assert root[1].find("properties/property[@name='score']").get("value") == "50.0"
    assert "expected 4.0, got 2.0" in root[1].find("testcase/failure").text
    assert len({case.get("name") for case in root[1].iter("testcase")}) == 6


def test_a_withheld_grade_is_an_error_without_a_score():
    root = fromstring(junit_xml([withheld()], staff=False))
    assert root.find(".//error").get("message") == "lab.py is a PDF."
    assert root.find(".//property[@name='score']") is None


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.text(st.characters(exclude_categories=[])))
@example(f"{MARKUP}]]>\x00\udc80\uffff</failure><testcase/>")
def test_any_text_leaves_the_document_well_formed(text):
    root = fromstring(junit_xml([result(text, loss="failed", text=text)], staff=True))
    assert len(list(root.iter("testcase"))) == 6
