import json

import pytest

from grader.reports.listing import MOST_CHARACTERS, MOST_FILES, Block, read_listing
from tests.grader.reports.samples import write_zip

CELLS = [
    {"cell_type": "markdown", "source": "# Lab"},
    {"cell_type": "code", "source": ["a = 1\n", "b = 2"], "outputs": [{"data": "..."}]},
]


@pytest.fixture
def listing_of(tmp_path):
    return lambda files, graded: read_listing(write_zip(tmp_path / "code.zip", files), graded)


def test_the_graded_file_comes_first_and_data_is_only_named(listing_of):
    listing = listing_of({"a.py": "a", "data.csv": "1", "src/lab.txt": "b"}, "src/lab.txt")
    assert [file.name for file in listing.files] == ["src/lab.txt", "a.py"]
    assert listing.others == ["data.csv"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["lab.ipynb", "lab.ipynb.txt", "lab.py"])
def test_a_notebooks_cells_are_numbered_as_in_results(listing_of, name, encoding):
    listing = listing_of({name: json.dumps({"cells": CELLS}).encode(encoding)}, name)
    assert listing.files[0].blocks == [Block(2, "a = 1\nb = 2")]


def test_an_old_notebook_is_read(listing_of):
    notebook = {"worksheets": [{"cells": [{"cell_type": "code", "input": ["a = 1"]}]}]}
    assert listing_of({"a.ipynb": json.dumps(notebook)}, None).files[0].blocks == [
        Block(1, "a = 1")
    ]


@pytest.mark.parametrize("content", ['{"cells": [{"cell_', '{"a":' * 5000, "a = 1\nb = 2"])
def test_what_is_no_notebook_is_shown_as_it_is(listing_of, content):
    assert listing_of({"a.ipynb": content}, None).files[0].blocks == [Block(None, content)]


def test_old_line_ends_count_as_lines(listing_of):
    assert listing_of({"a.py": "a\rb\r\nc"}, None).files[0].blocks[0].text == "a\nb\nc"


def test_a_large_submission_makes_a_bounded_page(listing_of):
    many = listing_of({f"{n}.py": "a" for n in range(MOST_FILES + 3)}, None)
    assert (len(many.files), len(many.others)) == (MOST_FILES, 3)
    large = listing_of({"a.py": "#" * 3_000_000, "b.py": "#" * 200_000, "c.py": "c"}, None)
    assert "Too large to show" in large.files[0].remark
    assert len(large.files[1].blocks[0].text) < MOST_CHARACTERS + 100
    assert large.others == ["c.py"]


def test_a_missing_or_damaged_copy_is_said_to_be_so(tmp_path):
    assert "No copy" in read_listing(tmp_path / "code.zip", None).problem
    (tmp_path / "code.zip").write_bytes(b"PK")
    assert "damaged" in read_listing(tmp_path / "code.zip", None).problem
