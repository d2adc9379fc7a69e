"""Our faults are never charged to a student."""

import pytest

from grader.errors import InputError
from tests.grader.courses import LENGTH, NORMALISE, NORMS, check, grade_all

RIGHT = {"right": LENGTH + NORMALISE}
MARK = '@pytest.mark.part("length")\n'


def with_check(source):
    return NORMS | {"test_public.py": source}


@pytest.mark.parametrize(
    "body",
    ["1 / 0", "assert student.length([1.0]) == 2", "pytest.skip()", "__import__('os')._exit(0)"],
)
def test_a_faulty_check_withholds_the_grade(tmp_path, body):
    files = with_check(f"{MARK}def test_faulty(student):\n    {body}")
    result = grade_all(tmp_path, files, RIGHT)["right"]
    assert (result.status, result.score) == ("grader_error", None)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (with_check("def test_a(student): pass"), "`test_a` needs the marker"),
        (
            with_check("@pytest.mark.part('size')\ndef test_a(): pass"),
            "`size`, which is not a part",
        ),
        (with_check(f"{MARK}def test_a(reference): pass"), "students will not have"),
        (with_check("def test_a(:"), r"test_public.py, line 4: SyntaxError"),
        (with_check("import absent"), r"test_public.py, line 4: ModuleNotFoundError"),
        (NORMS | {"test_hidden.py": ""}, "`normalise` has no checks"),
        (NORMS | {"solution.py": "\n1 / 0"}, "solution.py, line 2: ZeroDivisionError"),
    ],
)
def test_a_broken_assignment_is_refused_with_its_cause(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        grade_all(tmp_path, files, RIGHT)
    assert not (tmp_path / "run" / "run.json").exists()


def test_titles_show_hidden_parameters_only_if_the_author_named_them(tmp_path):
    hidden = """
        @pytest.mark.part("normalise")
        @pytest.mark.parametrize("size", [271])
        def test_secret(student, size):
            "Copes."

        @pytest.mark.part("normalise")
        @pytest.mark.parametrize("size", [271], ids=["long"])
        def test_named(student, size):
            "Copes."
    """
    result = grade_all(tmp_path, NORMS | {"test_hidden.py": hidden}, RIGHT)["right"]
    assert check(result, "test_secret[271]").title == "Copes (case 1)."
    assert check(result, "test_named[long]").title == "Copes (long)."
