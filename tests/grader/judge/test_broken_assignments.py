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
    [
        "1 / 0",
        "assert student.length([1.0]) == 2",
        "pytest.skip()",
        "return False",
        "student.length(__file__)",
        "__import__('os')._exit(0)",
    ],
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
        (with_check(f"{MARK}def test_a(ref): pass"), "`ref`, which is not a fixture"),
        (NORMS | {"test_more.py": f"{MARK}def test_a(): pass"}, "test_more.py would not run"),
        (NORMS | {"mistakes.py": "def length_squared(v): pass"}, "put two underscores"),
        (with_check("def test_a(:"), r"test_public.py, line 4: SyntaxError"),
        (with_check("import absent"), r"test_public.py, line 4: ModuleNotFoundError"),
        (with_check("pytest.importorskip('absent')"), "cannot be left out"),
        (with_check(f"{MARK}def check_a(): pass"), "`check_a` would not run"),
        (with_check(f"{MARK}@pytest.mark.xfail\ndef test_a(): pass"), "the marker `xfail`"),
        (with_check("import unittest\nclass A(unittest.TestCase):\n def test(s): 1"), "TestCase"),
        (NORMS | {"conftest.py": "import absent"}, "No module named 'absent'"),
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

        @pytest.fixture(params=[314])
        def scale(request):
            return request.param

        @pytest.mark.part("normalise")
        @pytest.mark.parametrize("size", [271], ids=["long"])
        def test_half_named(student, size, scale):
            "Copes."
    """
    result = grade_all(tmp_path, NORMS | {"test_hidden.py": hidden}, RIGHT)["right"]
    assert check(result, "test_secret[271]").title == "Copes (case 1)."
    assert check(result, "test_named[long]").title == "Copes (long)."
    assert check(result, "test_half_named[314-long]").title == "Copes (case 1)."


def test_the_reference_is_limited_when_it_is_asked_about_a_students_numbers(tmp_path):
    files = NORMS | {
        "solution.py": "def length(v): return 3\ndef normalise(n): return sum(1 for _ in range(n))",
        "test_public.py": f"{MARK}def test_a(student): pass",
        "test_hidden.py": """
            @pytest.mark.part("normalise")
            def test_b(student):
                assert student.normalise(student.length(0)) == 3
        """,
    }
    huge = {"huge": "def length(v): return 10**15\ndef normalise(n): return 0"}
    assert grade_all(tmp_path, files, huge)["huge"].score == 4
