"""Runs passes for a lane, and remembers those that are the same for every student."""

from collections.abc import Callable
from functools import partial
from typing import Any

from grader.assignment import Assignment
from grader.assignment.variants import StaffCode, Variant, find_variants
from grader.judge import pictures, plugin
from grader.judge.diagnosis import Outcomes, Trace
from grader.judge.isolation import in_fork
from grader.judge.jobs import Answer
from grader.judge.outcomes import EXPECTED_TO_FAIL, Findings, Outcome, Pass, StandIn
from grader.judge.passes import run_pass
from grader.judge.recording import read_recording
from grader.judge.suite import Suite, describe_staff_error
from grader.results import Picture
from grader.sandbox import processes
from grader.sandbox.channel import Channel
from grader.sandbox.launcher import Launcher


class Examiner:
    def __init__(
        self, assignment: Assignment, suite: Suite, launcher: Launcher, main: Channel
    ) -> None:
        self.assignment = assignment
        self.settings = assignment.settings
        self.checks = suite.checks
        self._suite = suite
        self._launcher = launcher
        self._main = main
        self.reference = None if assignment.released else self._load_reference()
        self.conventions = [] if assignment.released else find_variants(assignment, "conventions")
        self._mistakes = [] if assignment.released else find_variants(assignment, "mistakes")
        self._pictures: list[Variant] | None = None
        self._remembered: dict[Pass, Findings] = {}

    def _load_reference(self) -> Any:
        try:
            return plugin.reference_of(self._suite.config, self.assignment.folder)
        except Exception as error:
            raise describe_staff_error(error, self.assignment.reference_file()) from None

    def run(self, plan: Pass) -> Findings:
        work = partial(run_pass, self._suite, self._launcher, self.settings, self.reference, plan)
        return self._isolated(work, Findings)

    def baseline(self, checks: tuple[str, ...], seed: int) -> Outcomes:
        """How the reference fares. A check that it does not pass can cost no student a point."""
        if self.assignment.released:
            return dict.fromkeys(checks, Outcome(status="passed"))
        plan = Pass(code=StaffCode(str(self.assignment.folder)), seed=seed, checks=checks)
        findings = self._remember(plan)
        unloaded = Outcome(status="error", message=findings.report.problem or "")
        return {check: findings.outcomes.get(check, unloaded) for check in checks}

    def traces(self, part: str, checks: tuple[str, ...], seed: int) -> list[Trace]:
        if self.assignment.released:
            return read_recording(self.assignment).mistakes.get(part, [])
        folder = str(self.assignment.folder)
        plan = partial(Pass, seed=seed, checks=checks, patience=EXPECTED_TO_FAIL)
        return [
            Trace(mistake.sentence, self._remember(plan(code=StaffCode(folder, mistake))).outcomes)
            for mistake in self._mistakes
            if mistake.part == part
        ]

    def draw(self, archive: str, stand_ins: dict[str, list[str]]) -> list[Picture]:
        if self._pictures is None:
            self._pictures = find_variants(self.assignment, "pictures")
            pictures.rehearse(self._pictures, self.reference)
        # Each part is drawn as it was judged: with its own helpers, or with correct ones.
        groups: dict[tuple[str, ...], list[Variant]] = {}
        for picture in self._pictures:
            groups.setdefault(tuple(stand_ins.get(picture.part, ())), []).append(picture)
        drawn = []
        for helpers, group in groups.items():
            plan = Pass(code=archive, stand_ins=tuple(map(StandIn, helpers)))
            work = partial(
                pictures.draw, group, self._launcher, self.settings, self.reference, plan
            )
            drawn += self._isolated(work, list[Picture])
        return drawn

    def _remember(self, plan: Pass) -> Findings:
        if plan not in self._remembered:
            self._remembered[plan] = self.run(plan)
        return self._remembered[plan]

    def _isolated(self, work: Callable[[], Answer], kind: type[Answer]) -> Answer:
        if not processes.can_fork():
            return work()  # then the whole lane is replaced after each job
        limits = self.settings.limits
        return in_fork(work, kind, limits.memory_mb + 4 * limits.reply_mb, self._main)
