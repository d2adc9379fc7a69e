import json

import pytest

from grader.errors import InputError
from grader.reports.gradescope import results_json
from tests.grader.reports.samples import HALF, MARKUP, result, withheld


def test_each_check_is_a_test_and_their_scores_add_up():
    document = results_json(result(gradient="timeout"))
    tests = document["tests"]
    assert document["score"] == sum(test["score"] for test in tests) == 70
    assert [test["status"] for test in tests] == ["passed"] * 2 + ["failed"] * 2 + ["passed"] * 2
    assert tests[2]["name"] == "gradient: Works on small data."
    assert tests[3]["output"] == "Too slow."


@pytest.mark.parametrize(
    ("asked", "given"), [((), "after_published"), (("after_due_date",), "after_due_date")]
)
def test_visibility_is_set_per_check(asked, given):
    tests = results_json(result(), *asked)["tests"]
    assert [test["visibility"] for test in tests] == ["visible", given] * 3


def test_an_unknown_visibility_is_refused():
    with pytest.raises(InputError, match=r"`later`.*after_published"):
        results_json(result(), "later")


def test_what_is_visible_at_once_tells_nothing_of_hidden_checks():
    failing = result(gradient="failed", diagnosis=HALF)
    failing.checks[2] = result().checks[2]  # the public one passes
    failing.parts[1].score, failing.score = 6, 76

    def visible(one):
        document = results_json(one)
        return document["output"], [t for t in document["tests"] if t["visibility"] == "visible"]

    assert visible(failing) == visible(result())
    assert "Public checks: 20 / 20 points." in visible(failing)[0]


@pytest.mark.parametrize("status", ["needs_attention", "grader_error"])
def test_a_withheld_grade_is_no_silent_zero(status):
    document = results_json(withheld(status=status))
    [notice] = document["tests"]
    assert (notice["visibility"], notice["status"]) == ("visible", "failed")
    assert "This is not a zero" in document["output"]
    assert "lab.py is a PDF." in notice["output"]
    assert document["extra_data"]["status"] == status


def test_student_text_is_sent_as_text():
    document = results_json(result(loss="error", text=f"{MARKUP}\udc80"))
    formats = {value for key, value in document.items() if key.endswith("_format")}
    assert formats == {"text"}
    assert b"<script>" in json.dumps(document, ensure_ascii=False, allow_nan=False).encode()
