"""What a check can pass to student code, and get back."""

import pytest

from tests.grader.courses import grade_all

SOLUTION = """
    import numpy as np
    from concurrent.futures import ThreadPoolExecutor

    from collections import namedtuple

    LIMIT = 3
    calls = []

    def use(what, *args, **kwargs):
        return globals()[what](*args, **kwargs)

    def echo(value): return value
    def apply(f, x): return f(x) + 1
    def in_threads(f):
        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(f, range(20)))
    def draw(rng): return rng.random()
    def unseeded(): return np.random.rand(), np.random.default_rng().random()
    def adder(n): return lambda x: x + n
    def batches(n): yield from range(n)
    def refuse(): raise ValueError("no")
    def exhausted(_): next(iter([]))
    def pair(): return namedtuple("Pair", "w loss")(1, 2)
    def kind(value): return type(value).__name__
    def overflow(): return np.exp(np.array([1e4]))
    def global_draw(): return np.random.rand()
    def step(weights): weights["w"] -= 1
    def count():
        calls.append(1)
        return len(calls)

    class Mean:
        def fit(self, x):
            self.mean_ = np.mean(x)
            return self
        def predict(self, n): return [self.mean_] * n
"""
CHECKS = """
    pytestmark = pytest.mark.part("use")

    def test_values(student):
        value = {"a": [1, 2.5, None, "é"], (1, 2): {True}, "big": 2**80, "z": 1j}
        assert student.use("echo", value=value) == value
        array = student.echo(np.arange(6, dtype=np.int8).reshape(2, 3).T)
        assert array.dtype == np.int8 and array.tolist() == [[0, 3], [1, 4], [2, 5]]

    def test_callbacks(student):
        assert student.apply(lambda x: student.echo(x) * 2, 5) == 11
        assert student.in_threads(lambda x: -x) == [-x for x in range(20)]

    def test_generators_advance(student):
        given, twin = np.random.default_rng(5), np.random.default_rng(5)
        assert [student.draw(given), student.draw(given)] == [twin.random(), twin.random()]

    def test_the_secret_generator_stays_here(student, rng):
        import copy
        assert student.draw(copy.deepcopy(rng)) != rng.random()

    def test_unseeded_draws_differ(student):
        assert len({*student.unseeded(), *student.unseeded()}) == 4

    def test_objects(student):
        model = student.Mean().fit(np.array([1.0, 3.0]))
        assert model.mean_ == 2 and model.predict(2) == [2, 2] and not hasattr(model, "other")
        assert student.adder(2)(3) == 5 and list(student.batches(3)) == [0, 1, 2]
        assert student.LIMIT == 3 and not hasattr(student, "absent")

    def test_objects_keep_their_identity_and_can_be_copied(student):
        import copy
        model = student.Mean()
        assert model.fit([1.0]) is model
        copy.deepcopy(model).fit([5.0])
        assert model.mean_ == 1 and student.apply(student.echo, 1) == 2

    def test_types_survive(student):
        from collections import Counter
        assert student.pair().loss == 2
        values = Counter("aa"), np.array(["a", 1], dtype=object), np.eye(2).view(np.matrix)
        assert [student.kind(value) for value in values] == ["Counter", "ndarray", "matrix"]

    def test_warnings(student):
        with pytest.warns(RuntimeWarning, match="overflow"):
            student.overflow()
        with np.errstate(over="raise"), pytest.raises(FloatingPointError):
            student.overflow()

    def test_a_seed_that_the_check_chooses(student):
        np.random.seed(3)
        assert student.global_draw() == np.random.RandomState(3).rand()

    @pytest.mark.part("step")
    def test_a_part_that_works_in_place(student):
        w = np.ones(2)
        student.step({"w": w})
        assert not w.any()

    def test_exceptions(student):
        with pytest.raises(ValueError, match="no"):
            student.refuse()
        with pytest.raises(RuntimeError):
            list(map(student.exhausted, [1]))

    @pytest.mark.parametrize("turn", [1, 2])
    def test_each_check_gets_a_fresh_module(student, turn):
        assert (student.count(), student.count()) == (1, 2)

    seen = []
    def test_nothing_carries_over_between_students(student):
        seen.append(student.echo(1))
        assert seen == [1]
"""
WITH_FIXTURES = """
    @pytest.fixture(scope="module")
    def shared():
        yield []

    class TestInAClass:
        def test_other_fixtures(self, student, shared, tmp_path, monkeypatch):
            shared.append(student.echo(1))
            assert shared == [1] and tmp_path.is_dir()
"""


@pytest.mark.parametrize("extra", ["", WITH_FIXTURES], ids=["directly", "through pytest"])
def test_everything_crosses(tmp_path, extra):
    files = {
        "assignment.yaml": "name: kit\nreference: solution.py\n"
        "parts: {use: {points: 1}, step: {points: 1, in_place: true}}",
        "solution.py": SOLUTION,
        "test_hidden.py": CHECKS + extra,
    }
    for result in grade_all(tmp_path, files, {"one": SOLUTION, "two": SOLUTION}).values():
        assert [(c.id, c.message) for c in result.checks if c.status != "passed"] == []
        assert len(result.checks) == 15 + bool(extra)
        assert result.score == 2
