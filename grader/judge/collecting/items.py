"""Two ways to run a collected check. Each raises whatever the check does, and makes no report."""

from collections.abc import Callable
from typing import Any

import pytest

from grader.judge import plugin
from grader.judge.collecting.fixtures import generator_for

_FIXTURES = ("student", "reference", "rng")


def call_check(function: Callable[..., object], arguments: dict[str, object]) -> None:
    __tracebackhide__ = True
    if function(**arguments) is not None:
        raise TypeError("a check must assert; what it returns would be ignored")


class ThroughPytest:
    def run(self, item: Any) -> None:
        if not item._request:  # it has run before, where there is no fork
            item._initrequest()
        item.ihook.pytest_runtest_setup(item=item)
        item.runtest()

    def tidy(self, item: Any, following: pytest.Item | None) -> None:
        if "tmp_path" in item.fixturenames:  # its teardown looks for a report
            call = pytest.CallInfo.from_call(lambda: None, "call")
            item.ihook.pytest_runtest_makereport(item=item, call=call)
        try:
            item.ihook.pytest_runtest_teardown(item=item, nextitem=following)
        finally:
            item._request = False


class Directly:
    """For checks that need only our fixtures. pytest's set-up takes longer than most checks."""

    def run(self, item: Any) -> None:
        arguments = _parameters(item)
        for name in item._fixtureinfo.argnames:
            if name not in arguments:
                arguments[name] = self._fixture(item, name)
        call_check(item.function, arguments)

    def _fixture(self, item: pytest.Item, name: str) -> object:
        if name == "student":
            return item.config.stash[plugin.STUDENT]
        if name == "reference":
            return plugin.reference_of(item.config, item.path.parent)
        return generator_for(item.config.stash[plugin.SEED], plugin.check_id(item))

    def tidy(self, item: Any, following: pytest.Item | None) -> None:
        """Nothing was set up."""


def choose_runner(session: pytest.Session) -> ThroughPytest | Directly:
    has_hooks = (session.path / "conftest.py").exists()
    return Directly() if not has_hooks and all(map(_is_plain, session.items)) else ThroughPytest()


def _parameters(item: Any) -> dict[str, object]:
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


def _is_plain(item: Any) -> bool:
    sources = {
        name: definitions[-1].func.__module__
        for name, definitions in item._fixtureinfo.name2fixturedefs.items()
    }
    parameters = _parameters(item)
    return (
        item.cls is None
        and {mark.name for mark in item.iter_markers()} <= {"part", "parametrize"}
        and parameters.keys() <= set(item._fixtureinfo.argnames) <= {*_FIXTURES, *parameters}
        and all(
            module.startswith("_pytest") if name in parameters else module == plugin.__name__
            for name, module in sources.items()
        )
        and not any(mark.kwargs.get("indirect") for mark in item.iter_markers("parametrize"))
    )
