import zipfile

import pytest

from grader.authoring.bundle import Destination
from grader.errors import InputError
from tests.grader.authoring.courses import contents, write

FIRST = {"work.py": b"starter", "old.py": b"old"}
SECOND = {"work.py": b"better starter", "new.py": b"new"}


def release(out, files, for_staff=False):
    return Destination(out, for_staff=for_staff).write(files)


def test_a_release_replaces_an_earlier_one_and_leaves_other_files_out_of_the_zip(tmp_path):
    release(tmp_path / "hw", FIRST)
    write(tmp_path / "hw", {"answers.py": "mine", ".git/HEAD": "main"})
    assert release(tmp_path / "hw.zip", SECOND) == ["answers.py"]
    found = contents(tmp_path / "hw")
    del found["grader/inventory.json"]
    assert found == SECOND | {"answers.py": b"mine", ".git/HEAD": b"main"}
    with zipfile.ZipFile(tmp_path / "hw.zip") as archive:
        assert archive.namelist() == ["hw/grader/inventory.json", "hw/new.py", "hw/work.py"]


@pytest.mark.parametrize("name", ["work.py", "old.py", "new.py"])
def test_work_in_a_release_is_never_lost(tmp_path, name):
    release(tmp_path / "hw", FIRST)
    write(tmp_path / "hw", {name: "hours of work"})
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} was changed or added"):
        release(tmp_path / "hw", SECOND)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["hw/thesis.tex", "hw", "hw.zip"])
def test_what_is_not_a_release_is_never_overwritten(tmp_path, name):
    write(tmp_path, {name: "mine"})
    with pytest.raises(InputError):
        release(tmp_path / "hw", FIRST)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_zip_that_somebody_added_to_is_kept(tmp_path):
    release(tmp_path / "hw", FIRST)
    with zipfile.ZipFile(tmp_path / "hw.zip", "a") as archive:
        archive.writestr("hw/notes.txt", "mine")
    with pytest.raises(InputError, match="move it away"):
        release(tmp_path / "hw", SECOND)


def test_the_answers_never_take_the_place_of_the_students_copy(tmp_path):
    release(tmp_path / "hw", FIRST)
    with pytest.raises(InputError, match="a release for students"):
        release(tmp_path / "hw", SECOND, for_staff=True)
