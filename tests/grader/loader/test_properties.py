"""Random programs, judged against Python itself."""

import ast
import keyword
import tempfile
from pathlib import Path

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.loader import Unavailable
from tests.grader.loader.loading import RIGHT, attempts, call, notebook, outcome, plan_for

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

START = """\
a, b = 1, 2
xs, ys = [1], [2]
def g(): return a
def h(): return b
class C:
    n = 0
    def bump(self, by): self.n += by
o = C()
"""
# Holes: n and m take numbers, s and t lists, g and h functions, k a constant.
PLAIN = [
    "{n} = {k}",
    "{n} = {m} + {k}",
    "{n} += {m}",
    "{n}, {m} = {m}, {n}",
    "{n} = {g}()",
    "{n} = sum({s})",
    "{s} = [{n}, {k}]",
    "{s} = {t} + [{k}]",
    "def {g}(): return {n} + {k}",
    "def {g}(x={n}): return x + len({s})",
    "{g} = lambda old={h}: old() + {k}",
    "{g} = {h}",
    "if {n} % 2: {m} = {k}",
    "for {n} in {s}[:2]: {m} += 1",
    "try: {n} = {k} // ({m} % 2)\nexcept ZeroDivisionError: pass",
    "def setup():\n    global {n}\n    {n} = {m} + {k}\nsetup()",
]
SHARING = [
    "{s} = {t}",
    "{s}.append({n})",
    "{s}[0] = {n}",
    "{s} += [{k}]",
    "def fill(x): x.append({k})\nfill({s})",
    "def pick(): return {s}\npick().append({k})",
    "def {g}(x={s}): return sum(x)",
    "def {g}():\n    global {n}\n    {n} += 1\n    return {n}",
    "{g}()",
    "o.bump({n})",
    "C.n = {n}",
    "{n} = o.n",
    "o.items = {s}\no.items.append({k})",
]
RESULTS = ["a", "b", "list(xs)", "list(ys)", "g()", "h()", "o.n"]


def programs(templates):
    numbers, lists, functions = map(st.sampled_from, ("ab", ["xs", "ys"], "gh"))
    holes = dict(n=numbers, m=numbers, s=lists, t=lists, g=functions, h=functions)  # noqa: C408
    statement = st.builds(str.format, st.sampled_from(templates), k=st.integers(1, 9), **holes)
    result = st.lists(st.sampled_from(RESULTS), min_size=1, max_size=3).map(", ".join)
    return st.builds(
        lambda body, result: [START, *body, f"def f(): return {result}"],
        st.lists(statement, min_size=3, max_size=12),
        result,
    )


def in_python(source):
    names = {}
    exec(source, names)
    return names["f"]()


def loaded(files, ask=attempts):
    with tempfile.TemporaryDirectory() as folder:
        return ask(Path(folder), plan_for(Path(folder), files))


@seeded
@given(programs(PLAIN))
def test_without_shared_objects_the_first_try_agrees_with_python(cells):
    source = "\n".join(cells)
    assert loaded(source)[0] == in_python(source)


@seeded
@given(programs(PLAIN + SHARING))
def test_a_part_agrees_with_python_or_is_doubted_and_then_agrees(cells):
    assert loaded({"hw.ipynb": notebook(*cells)})[-1] == in_python("\n".join(cells))


@seeded
@given(programs(PLAIN + SHARING))
def test_moving_the_code_to_a_helper_changes_nothing(cells):
    files = {"hw.py": "from work import *", "work.py": "\n".join(cells)}
    assert loaded(files)[-1] == in_python(files["work.py"])


PIECES = [*keyword.kwlist, *"()[]{}:,.=@%!?#\\\t\n\n\n\f\0'\"", "'''", '"""', "    ", " ", "x", "é"]
noise = st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)


@seeded
@given(noise, noise)
def test_noise_in_other_cells_costs_nothing(before, after):
    assert loaded({"hw.ipynb": notebook(before, RIGHT, after)})[0] == 42


@seeded
@given(programs(PLAIN), st.data())
def test_a_typo_in_one_function_costs_no_other(cells, data):
    victim = 'def spare(x, y=(1, 2)):\n    """Text."""\n    for i in [x]:\n        y = {"a": i}\n'
    at = data.draw(st.integers(4, len(victim) - 2))
    victim = victim[:at] + data.draw(st.sampled_from(["", *"([{)'\":$"])) + victim[at + 1 :]
    place = data.draw(st.integers(0, len(cells)))
    source = "\n".join([*cells[:place], victim, *cells[place:]])
    assert loaded(source)[0] == in_python("\n".join(cells))


@seeded
@given(st.one_of(st.binary(max_size=200), noise.map("def f():\n".__add__)), st.booleans())
def test_any_file_gives_a_report_that_can_be_sent(content, as_notebook):
    def check(root, plan):
        assert msgspec.json.encode(plan.report)
        assert (plan.report.problem is None) != (plan.report.file is None)
        if plan.report.file and not isinstance(outcome(ast.parse, content), Exception):
            assert "f" in plan.report.definitions
        assert isinstance(outcome(call, plan, "absent"), Unavailable)

    loaded({"hw.ipynb" if as_notebook else "hw.py": content}, check)
