"""How each tool that takes .py files is run."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.measure import measure
from benchmarks.ours import grade_command, results
from benchmarks.peers.batch import DRIVERS, HOMEWORK, Batch, Plan, from_json, shares
from benchmarks.peers.homework.checks import CHECKS

OTTER_TEST = """\
from otter.test_files import test_case

OK_FORMAT = False
name = "{name}"

@test_case(points=1)
def test(env):
    from types import SimpleNamespace
    from checks import CHECKS
    CHECKS["{name}"](SimpleNamespace(**env))
"""


def ours(batch: Batch) -> Plan:
    folder, run = batch.scratch / "class", batch.scratch / "run"
    batch.own_folders()
    command = grade_command(HOMEWORK, folder, run)
    return Plan([command], lambda: {result.student: result.score for result in results(run)})


def plain_calls(batch: Batch) -> Plan:
    files = batch.own_folders()
    driver = DRIVERS / "plain_calls.py"
    return from_json([batch.command("python", driver, *share) for share in shares(files)], files)


def gradescope_utils(batch: Batch) -> Plan:
    files = batch.own_folders()
    driver = DRIVERS / "with_gradescope_utils.py"
    return from_json([batch.command("python", driver, folder=file.parent) for file in files], files)


def pytest_processes(batch: Batch) -> Plan:
    files = batch.own_folders()
    tests = shutil.copy(DRIVERS / "with_pytest.py", batch.scratch)  # away from our own settings
    arguments = [
        "-m",
        "pytest",
        tests,
        "-q",
        "--tb=short",
        "-pno:cacheprovider",
        "--junitxml=r.xml",
    ]

    def passed(file: Path) -> float:
        cases = ElementTree.parse(file.with_name("r.xml")).iter("testcase")
        return sum(len(case) == 0 for case in cases)

    return Plan(
        [batch.command("python", *arguments, folder=file.parent, worst_exit=1) for file in files],
        lambda: {file.parent.name: passed(file) for file in files},
    )


def check50(batch: Batch) -> Plan:
    files = batch.own_folders()
    shutil.copy(DRIVERS / "with_check50.py", batch.scratch / "__init__.py")
    (batch.scratch / ".cs50.yml").write_text("check50: true\n")
    # --dev takes the checks from a folder and keeps check50 offline.
    arguments = ["--dev", str(batch.scratch), "-o", "json", "--output-file", "results.json"]
    return from_json(
        [batch.command("check50", *arguments, folder=file.parent, worst_exit=1) for file in files],
        files,
        lambda results: sum(bool(check["passed"]) for check in results["results"]),
    )


def otter_run(batch: Batch) -> Plan:
    """A process for each submission, as in Otter's own class runs but without their containers."""
    files, autograder = batch.own_folders(), _otter_autograder(batch)
    return from_json(
        [batch.command("otter", "run", "-a", autograder, "-o", f.parent, f) for f in files],
        files,
        lambda results: sum(test.get("score", 0) for test in results["tests"]),
    )


def otter_api(batch: Batch) -> Plan:
    files, autograder = batch.own_folders(), _otter_autograder(batch)
    driver = DRIVERS / "with_otter_api.py"
    commands = [batch.command("python", driver, autograder, *share) for share in shares(files)]
    return from_json(commands, files)


def _otter_autograder(batch: Batch) -> Path:
    (tests := batch.scratch / "tests").mkdir()
    for name in CHECKS:
        (tests / f"{name}.py").write_text(OTTER_TEST.format(name=name))
    measure([batch.command("otter", "generate")])
    return batch.scratch / "autograder.zip"
