import numpy as np
import pytest

from assignments.shared import diagnoses
from assignments.shared.diagnoses import assert_explained, check_special, check_twice, run_for
from grader.checks import Mismatch, require


@pytest.mark.parametrize(
    ("answer", "diagnosis", "generic"),
    [
        ([[0.0], [2.2], [3.7]], "starts at zero", False),
        ([-1.3, -2.2, -3.7], "The result has the opposite sign.", True),
        ([0.0, 2.2], "The result has the wrong shape.", True),
        ([1.0, 5.0, 2.0], "otherwise", True),
    ],
)
def test_a_clue_comes_before_a_relation_and_the_fallback_last(answer, diagnosis, generic):
    with pytest.raises(Mismatch) as caught:
        assert_explained(
            answer, [1.3, 2.2, 3.7], "otherwise", lambda got: [(got[0] == 0, "starts at zero")]
        )
    assert (caught.value.diagnosis, caught.value.generic) == (diagnosis, generic)


@pytest.mark.parametrize(
    ("ordinary", "blame", "diagnosis"),
    [(1, "special", "special"), (1, None, "its own"), (-1, "special", "its own")],
)
def test_a_special_case_is_blamed_only_if_the_ordinary_one_passes(ordinary, blame, diagnosis):
    seen = []

    def check(value):
        seen.append(value)
        require(value > 0, f"got {value}", "its own")

    with pytest.raises(Mismatch) as caught:
        check_special(check, (ordinary,), ("harmless", (2,)), (blame, (-3,)))
    assert caught.value.diagnosis == diagnosis
    assert str(caught.value) == f"got {seen[-1]}"


def test_state_is_blamed_when_the_same_data_fail_later():
    calls = []

    def check(rng):
        calls.append(rng.random())
        require(len(calls) == 1, "wrong", "its own")

    with pytest.raises(Mismatch) as caught:
        check_twice(np.random.default_rng(0), check)
    assert caught.value.diagnosis == diagnoses.UNREPEATABLE


def test_state_is_not_blamed_when_only_the_second_data_fail():
    calls = []

    def check(rng):
        calls.append(rng.random())
        require(calls[-1] == calls[0], "wrong", "its own")

    with pytest.raises(Mismatch) as caught:
        check_twice(np.random.default_rng(0), check)
    assert caught.value.diagnosis == "its own"


def last_step(steps):
    for step in range(steps):
        last = step
    return last


def test_a_name_set_only_in_the_loop_is_named():
    assert run_for(3, last_step) == 2
    with pytest.raises(Mismatch) as caught:
        run_for(0, last_step)
    assert caught.value.diagnosis == diagnoses.UNSET


def test_a_name_that_is_never_set_is_not_blamed_on_the_loop():
    with pytest.raises(UnboundLocalError):
        run_for(0, lambda steps: last_step(0))
