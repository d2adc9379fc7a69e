"""One pass: some checks on one submission, public ones first, starting from a fresh worker."""

from collections import Counter
from contextlib import closing
from functools import partial
from itertools import zip_longest
from typing import Any

from grader.assignment import Settings
from grader.judge import failures, plugin
from grader.judge.fixtures import PUBLIC_SEED, check_seed
from grader.judge.outcomes import Check, Findings, Outcome, Pass
from grader.judge.sitting import Sitting
from grader.judge.suite import Suite
from grader.sandbox.launcher import Launcher


def run_pass(
    suite: Suite, launcher: Launcher, settings: Settings, reference: Any, plan: Pass
) -> Findings:
    wanted = set(plan.checks)
    checks = [check for check in suite.checks.values() if check.id in wanted]
    with closing(Sitting(launcher, settings, plan, reference)) as sitting:
        findings = Findings(sitting.report, {})
        if sitting.report.problem or not checks:
            return findings
        if plan.whole and _load(sitting, checks[0].part, settings).status in ("timeout", "memory"):
            return findings
        suite.config.stash[plugin.STUDENT] = sitting.student
        suite.config.stash[plugin.SEED] = plan.seed
        timeouts: Counter[str] = Counter()
        unloaded = list(dict.fromkeys(check.part for check in checks))
        for check, following in zip_longest(checks, checks[1:]):
            # Why a part does not load can be told to the student only if it is found out now.
            while check.hidden and unloaded and isinstance(plan.code, str):
                if (part := unloaded.pop()) not in sitting.looked_up:
                    timeouts[part] += _load(sitting, part, settings).status == "timeout"
            is_patient = timeouts[check.part] < plan.patience.timeouts
            share = plan.patience.first if is_patient else plan.patience.later
            outcome = sitting.attempt(
                partial(suite.run, check.id),
                check.part,
                check_seed(plan.seed, check.id),
                share * settings.limits.cpu_seconds,
                check.hidden,
            )
            timeouts[check.part] += outcome.status == "timeout"
            is_last = plan.until_flaw and not outcome.flawless
            findings.outcomes[check.id] = _tidy(
                suite, check, None if is_last else following, outcome
            )
            if is_last:
                break
        return findings


def _load(sitting: Sitting, part: str, settings: Settings) -> Outcome:
    look_up = partial(getattr, sitting.student, part)
    return sitting.attempt(look_up, part, PUBLIC_SEED, settings.limits.cpu_seconds)


def _tidy(suite: Suite, check: Check, following: Check | None, outcome: Outcome) -> Outcome:
    try:
        suite.tidy(check.id, following.id if following else None)
    except Exception as error:
        return failures.from_check(error) if outcome.status == "passed" else outcome
    return outcome
