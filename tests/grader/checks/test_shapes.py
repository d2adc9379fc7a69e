from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

from grader.checks import Mismatch, as_matrix, as_number, as_path, as_tuple, as_vector
from grader.checks.failure import remarks

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
READERS = [
    as_number,
    lambda value: as_vector(value, 2),
    lambda value: as_matrix(value, (2, 2)),
    lambda value: as_path(value, 2),
]


@pytest.fixture(autouse=True)
def no_remarks():
    remarks.clear()
    yield
    remarks.clear()


def rejection(reader, *arguments):
    with pytest.raises(Mismatch) as caught:
        reader(*arguments)
    assert caught.value.generic
    return caught.value


@pytest.mark.parametrize(
    "value",
    [1, True, np.float32(1), np.uint8(1), [1], ((1.0,),), np.ones((1, 1)), Fraction(1), Decimal(1)],
)
def test_a_number_is_judged_by_value(value):
    assert as_number(value) == 1.0
    assert not remarks


def test_integers_of_any_size_are_numbers():
    assert as_vector([2**70, 10**5000, -(10**400)], 3).tolist() == [2.0**70, np.inf, -np.inf]


@pytest.mark.parametrize(
    "value",
    [[1, 2], (1.0, 2), range(1, 3), np.array([1, 2], dtype=object), [np.ones(1), 2], [1 + 0j, 2]],
)
def test_a_flat_vector_earns_no_remark(value):
    assert as_vector(value, 2).tolist() == [1.0, 2.0]
    assert not remarks


@pytest.mark.parametrize("value", [[[1], [2]], [[1, 2]], np.array([[1.0], [2.0]])])
def test_a_column_or_row_is_a_vector_with_a_remark(value):
    assert as_vector(value, 2).tolist() == [1.0, 2.0]
    assert len(remarks) == 1


@seeded
@given(array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3), st.integers(1, 3))
def test_no_other_shape_is_accepted(shape, d):
    def accepts(reader, *arguments):
        try:
            reader(np.ones(shape), *arguments)
        except Mismatch:
            return False
        return True

    vectors = [(d,), (d, 1), (1, d)]
    assert accepts(as_number) == (set(shape) <= {1})
    assert accepts(as_vector, d) == (shape in vectors)
    assert accepts(as_matrix, (2, d)) == (shape == (2, d))
    assert accepts(as_path, d) == (shape[1:] in vectors and shape[0] > 0)
    assert accepts(as_path, d, 1) == (shape[1:] in vectors and shape[0] == 2)


@seeded
@given(
    st.lists(st.tuples(st.sampled_from([(-1,), (-1, 1), (1, -1)]), st.booleans()), min_size=1),
    st.integers(1, 3),
)
def test_a_path_may_mix_flat_rows_columns_and_lists(forms, width):
    path = np.arange(len(forms) * width, dtype=float).reshape(-1, width)
    rows = [
        row.reshape(shape).tolist() if listed else row.reshape(shape)
        for row, (shape, listed) in zip(path, forms, strict=True)
    ]
    assert np.array_equal(as_path(rows, width, len(path) - 1), path)


@pytest.mark.parametrize(
    ("value", "steps", "words"),
    [
        ([], None, "empty"),
        (np.ones(3), 5, "single vector"),
        (np.ones((3, 6)), 5, "transposed"),
        (np.ones((3, 9)), None, "transposed"),
        (np.ones((3, 4)), None, "wrong shape"),
        (np.ones((3, 9)), 2, "wrong shape"),
        (4.0, 5, "wrong shape"),
        (np.ones((5, 3)), 5, "one row short"),
        (np.ones((7, 3)), 5, "one row too many"),
        (np.ones((2, 3)), 5, "wrong number of rows"),
        ((np.ones(3), np.ones((6, 3))), 5, "differ in shape"),
        ([np.ones(3), None], 1, "holds None"),
    ],
)
def test_a_wrong_path_is_named(value, steps, words):
    assert words in rejection(as_path, value, 3, steps).diagnosis


@pytest.mark.parametrize(
    ("shape", "words"),
    [((), "single number"), ((3, 3), "broadcasting"), ((5, 3), "a matrix"), ((4,), "wrong shape")],
)
def test_a_wrong_vector_is_named(shape, words):
    error = rejection(as_vector, np.ones(shape), 3, "w")
    assert words in error.diagnosis
    assert str(error) == f"w should have shape (3,), but has shape {shape}"


def test_a_reversed_shape_is_called_transposed_unless_it_may_be_chance():
    assert "transposed" in rejection(as_matrix, np.ones((5, 2)), (2, 5)).diagnosis
    assert "transposed" not in rejection(as_matrix, np.ones((3, 2)), (2, 3)).diagnosis


def test_the_first_uneven_row_is_pointed_at():
    rows = [np.ones(2), np.ones((2, 1)), np.ones((2, 2))]
    assert "item 2 has shape (2, 2)" in str(rejection(as_path, rows, 2))


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "value", ["1", b"1", ["1", "2"], {1, 2}, {0: 1}, len, 1j, [1, complex(np.inf, np.inf)]]
)
def test_only_real_numbers_are_numbers(reader, value):
    assert "real numbers" in rejection(reader, value).diagnosis


def test_nan_is_pointed_at():
    error = rejection(as_matrix, [[1, 2], [np.nan, np.nan]], (2, 2))
    assert str(error) == "the result is NaN at index [1, 0]"


def test_long_text_among_many_numbers_gets_a_short_refusal():
    assert len(str(rejection(as_vector, ["x" * 10**6] + [0.0] * 10**6, 2))) < 200


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    assert "nested too deeply" in str(rejection(as_number, endless))


@seeded
@given(
    st.recursive(
        st.none() | st.floats() | st.integers() | st.complex_numbers() | st.text(max_size=2),
        lambda items: st.lists(items, max_size=3) | st.tuples(items, items),
        max_leaves=6,
    )
)
def test_any_plain_data_gives_numbers_or_a_diagnosis(value):
    for reader in READERS:
        try:
            assert not np.isnan(reader(value)).any()
        except Mismatch as error:
            assert error.diagnosis


def test_the_answer_is_copied():
    answer = np.ones(2)
    assert not np.shares_memory(as_vector(answer, 2), answer)


@pytest.mark.parametrize("value", [(1, 2), [1, 2], np.array([1, 2])])
def test_results_may_come_together_in_any_sequence(value):
    assert as_tuple(value, 2) == (1, 2)


@pytest.mark.parametrize("value", [None, "ab", (1, 2, 3), np.array(2), {0: 1, 1: 2}])
def test_anything_else_is_not_a_pair(value):
    assert "return" in rejection(as_tuple, value, 2).diagnosis
