import pytest

from grader.errors import InputError
from grader.results import FORMAT, Picture
from grader.store import RunFolder
from tests.grader.gradebook.runs import handin, make_run, result_of, run_info


def test_earlier_results_stay_on_record(tmp_path):
    run = make_run(tmp_path, [])
    for score in (10, 20, 30):
        run.save_result(result_of("ann", score))
    assert run.result("ann").score == 30
    assert [result.score for result in run.history("ann")] == [10, 20]


def test_an_id_cannot_put_a_result_outside_its_folder(tmp_path):
    run = make_run(tmp_path, [])
    run.save_result(result_of("../run", 10))
    assert run.result_file("../run").resolve().parent == (run.path / "results").resolve()
    assert run.result("../run").score == 10


def test_only_one_writer_holds_a_run(tmp_path):
    first, second = RunFolder(tmp_path), RunFolder(tmp_path)
    with first.writing(), pytest.raises(InputError, match="another grader"), second.writing():
        pass
    with (run := RunFolder(tmp_path)).writing():
        run.save_info(run_info())
    assert RunFolder.open(tmp_path).info().seed == 1


def test_a_folder_that_is_not_a_run_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="not a run"), RunFolder(tmp_path).writing():
        pass
    with pytest.raises(InputError, match="not a run"):
        RunFolder.open(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"experiment": 3}', "not written by the grader"),
        (f'{{"format": {FORMAT + 1}}}', "upgrade"),
    ],
)
def test_somebody_elses_run_json_is_not_taken_over(tmp_path, text, message):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=message), RunFolder(tmp_path).writing():
        pass


def test_the_next_writer_clears_what_a_crash_left(tmp_path):
    run = make_run(tmp_path, [handin("ann")])
    (run.path / "results" / ".1f.partial").touch()
    with run.writing():
        assert [file.name for file in (run.path / "results").iterdir()] == ["ann.json"]


def test_a_damaged_result_is_named(tmp_path):
    run = make_run(tmp_path, [])
    run.result_file("ann").write_text('{"student": "a')
    with pytest.raises(InputError, match=r"ann\.json is damaged"):
        run.result("ann")


def test_pictures_belong_to_the_result_that_they_were_drawn_from(tmp_path):
    run, result = make_run(tmp_path, []), result_of("ann", 10)
    run.save_pictures(result, pictures := [Picture("fit", "A fit", "<svg/>")])
    assert run.pictures(result) == pictures
    result.graded_at = "later"
    assert run.pictures(result) is None


def test_one_students_result_is_never_taken_for_anothers(tmp_path):
    run = make_run(tmp_path, [])
    run.save_result(result_of("ann", 10))
    run.result_file("ann").rename(run.result_file("Ann"))
    with pytest.raises(InputError, match="differ only in case"):
        run.result("Ann")
