import numpy as np
import pytest

from grader.checks.relations import name_relation

pytestmark = pytest.mark.filterwarnings("error")

CHANGES = [
    (lambda a: -a, "opposite sign"),
    (lambda a: a * 2, "twice"),
    (lambda a: a / 2, "half the right"),
    (lambda a: a * 37, "too large"),
    (lambda a: a / 37, "too small"),
    (lambda a: a * -0.37, "constant multiple"),
    (lambda a: a + a.max() / 3, "same amount"),
    (lambda a: a.T, "transposed"),
    (lambda a: np.vstack([a[1:], a[:1] * 3]), "one step early"),
    (lambda a: np.vstack([a[:1], a[:-1]]), "one step late"),
    (lambda a: np.vstack([a[-1]] * 4), "share one array"),
    (lambda a: np.vstack([a[0]] + [a[-1]] * 3), "share one array"),
    (lambda a: a * np.inf, "infinity"),
]


def relation(got, expected):
    return name_relation(np.array(got, dtype=float), np.array(expected, dtype=float))


@pytest.mark.parametrize(("change", "words"), CHANGES)
def test_each_relation_gets_one_fixed_sentence_at_any_scale(change, words):
    rng = np.random.default_rng(0)
    answers = [rng.normal(size=(4, 4)) * 10.0**power for power in range(-250, 251, 25)]
    (sentence,) = {relation(change(answer), answer) for answer in answers}
    assert words in sentence


@pytest.mark.parametrize("change", [change for change, _ in CHANGES[:-1]])
def test_one_entry_out_of_line_breaks_a_relation(change):
    rng = np.random.default_rng(1)
    for _ in range(20):
        expected = rng.normal(size=(4, 4))
        got = change(expected).copy()
        got[rng.integers(1, 3), rng.integers(4)] *= 1.001
        assert relation(got, expected) is None


def test_unrelated_answers_get_no_name():
    rng = np.random.default_rng(2)
    for shape in [(), (1,), (2,), (3,), (2, 2), (5, 2)] * 100:
        assert relation(rng.normal(size=shape), rng.normal(size=shape)) is None


def test_error_rates_get_no_name():
    for n in (7, 12, 30):
        assert not any(relation(a / n, b / n) for a in range(n) for b in range(n) if a != b)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([-1] * 9, [1] * 9),
        ([0, 0, 0, -1], [0, 0, 0, 1]),
        ([0, 0, 0], [0.3, 1.7, np.pi]),
        ([1.7e10, 5, 7], [1e10, 1, 2]),
        ([1e300, 2e300, 9e300], [1e-300, 2e-300, 3e-300]),
        ([1.1 + 1e-10, 2.3, np.pi], [1.1, 2.3, np.pi]),
        ([1.5 * np.pi, 1.5 * np.pi, 1e-17], [np.pi, np.nextafter(np.pi, 4), 2e-17]),
        ([1, -np.inf], [1, np.inf]),
        ([[1.3, np.pi]] * 4, [[5, 7]] + [[1.3, np.pi]] * 3),
        (0.5, 0.5123456789),
        (np.pi + 1e-5, np.pi),
    ],
)
def test_what_may_be_chance_gets_no_name(got, expected):
    assert relation(got, expected) is None


def test_flipped_labels_are_named():
    labels = np.array([1, -1, -1, 1, 1, -1])
    assert "opposite sign" in relation(-labels, labels)


def test_a_single_rich_number_is_enough():
    assert "too large" in relation(40 * np.pi, np.pi)
    assert "rounded" in relation(3.1416, np.pi)


def test_lost_digits_are_named():
    expected = np.pi * np.arange(1, 7)
    assert "rounded" in relation(expected.round(1), expected)
    assert "integer type" in relation(expected.astype(int), expected)
