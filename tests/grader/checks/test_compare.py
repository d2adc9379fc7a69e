import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.checks import Mismatch, assert_close, fail, is_close, require

pytestmark = pytest.mark.filterwarnings("error")


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    arrays(float, array_shapes(min_dims=0, max_dims=2), elements=st.floats(-1e300, 1e300)),
    st.integers(0, 100),
    st.sampled_from([2.0, -2.0, np.nan, np.inf]),
)
def test_one_entry_past_the_tolerance_fails(expected, position, excess):
    tolerance = 1e-12 + 1e-6 * np.abs(expected).max()
    got = np.array(expected + tolerance / 2)
    assert is_close(got, expected)
    assert_close(got, expected)
    position %= expected.size
    got.flat[position] = expected.flat[position] + excess * tolerance
    assert not is_close(got, expected)
    with pytest.raises(Mismatch):
        assert_close(got, expected)


@pytest.mark.parametrize(
    ("got", "expected"),
    [(1, [1, 1]), ([1], [1, 1]), ([1, 1], 1), ([1, 1], np.ones((2, 2))), ([], 1), ([], [1])]
    + [(junk, 1) for junk in (None, "1", 1 + 1j, [[1], [1, 1]], np.nan)],
)
def test_nothing_is_broadcast_or_coerced(got, expected):
    assert not is_close(got, expected)
    with pytest.raises(Mismatch):
        assert_close(got, expected)


def test_the_shape_rules_apply():
    assert assert_close([[1], [2]], [1, 2]) is None
    assert assert_close(np.array([[3]]), 3) is None


def test_an_infinity_matches_only_itself_and_widens_nothing():
    assert is_close([np.inf, 1], [np.inf, 1])
    assert not is_close([-np.inf, 1], [np.inf, 1])
    assert not is_close([np.inf, 2], [np.inf, 1])
    assert not is_close(5, 1, atol=np.inf)
    assert not is_close(np.nan, np.nan)


@pytest.mark.parametrize(("expected", "atol"), [(np.nan, 0), (None, 0), (1, np.nan), (1, np.inf)])
def test_a_broken_check_is_not_a_wrong_answer(expected, atol):
    with pytest.raises(ValueError, match="expected value is NaN"):
        assert_close(1, expected, atol=atol)


def test_the_message_starts_with_the_first_difference_and_stays_short():
    got = np.ones((500, 500))
    got[7, 3], got[9, 0] = 2.5, 100
    with pytest.raises(Mismatch) as caught:
        assert_close(got, np.ones((500, 500)), what="W")
    assert str(caught.value).startswith("W: expected 1, got 2.5 at index [7, 3]\n")
    assert len(str(caught.value)) < 1500


def test_a_tiny_difference_is_visible():
    with pytest.raises(Mismatch, match=r"expected 1, got 1\.0000000000009"):
        assert_close(1 + 2**-40, 1, rtol=0, atol=0)


def test_an_authors_diagnosis_outranks_a_relation():
    with pytest.raises(Mismatch) as own:
        assert_close(-np.pi, np.pi, diagnosis="Uphill.")
    with pytest.raises(Mismatch) as found:
        assert_close(-np.pi, np.pi)
    assert (own.value.diagnosis, own.value.generic) == ("Uphill.", False)
    assert (found.value.diagnosis, found.value.generic) == (
        "The result has the opposite sign.",
        True,
    )


def test_fail_and_require_carry_the_diagnosis():
    require(np.True_, "unseen")
    for failing in (lambda: fail("bad", "Why."), lambda: require(np.False_, "bad", "Why.")):
        with pytest.raises(AssertionError, match="bad") as caught:
            failing()
        assert (caught.value.diagnosis, caught.value.generic) == ("Why.", False)
