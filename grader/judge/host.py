"""A lane's long-lived process. It collects the checks once, then forks a judge for each pass."""

import gc
import os
import sys
import warnings
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from grader.assignment import Assignment, load_assignment
from grader.errors import InputError
from grader.judge.jobs import Draw, Grade, Job, Ready, Setup, Turns, make_reply
from grader.sandbox import processes
from grader.sandbox.guards import scratch
from grader.sandbox.guards.policy import Policy
from grader.sandbox.launcher import Launcher, open_launcher
from grader.sandbox.protocol.channel import Channel, Closed

if TYPE_CHECKING:
    from grader.judge.collecting.suite import Suite


def main() -> None:
    channel = processes.take_standard_streams()
    with suppress(Closed):
        setup, workspace = msgspec.msgpack.decode(channel.receive(), type=tuple[Setup, str])
        try:
            channel.send(make_reply(partial(_set_up_and_serve, channel, setup, Path(workspace))))
        finally:
            scratch.remove(Path(workspace))
    os._exit(0)


def _set_up_and_serve(channel: Channel, setup: Setup, workspace: Path) -> None:
    workspace.mkdir(mode=0o700)
    assignment = _with_memory_cap(load_assignment(Path(setup.folder)), setup.memory_mb)
    secrets = (*setup.policy.secrets, *map(str, assignment.secret_paths()))
    policy = msgspec.structs.replace(setup.policy, secrets=secrets)
    with closing(
        open_launcher(workspace, policy, assignment.settings.limits.memory_mb)
    ) as launcher:
        # Imported only now, so that the template starts up at the same time.
        from grader.judge import examiner  # noqa: F401
        from grader.judge.collecting import collection
        from grader.judge.deciding import marking  # noqa: F401

        # Staff code changes between runs, and a stale cache of it would give wrong grades.
        sys.dont_write_bytecode = True
        warnings.simplefilter("ignore")
        collection.collect(
            assignment, partial(_serve, policy, setup.core, channel, assignment, launcher)
        )


def _with_memory_cap(assignment: Assignment, cap: int | None) -> Assignment:
    limits = assignment.settings.limits
    limits = msgspec.structs.replace(
        limits, memory_mb=min(limits.memory_mb, cap or limits.memory_mb)
    )
    return replace(assignment, settings=msgspec.structs.replace(assignment.settings, limits=limits))


def _serve(
    policy: Policy,
    core: int | None,
    channel: Channel,
    assignment: Assignment,
    launcher: Launcher,
    suite: "Suite",
) -> None:
    from grader.judge.deciding.marking import grade
    from grader.judge.examiner import Examiner

    def do(job: Job) -> Any:
        if isinstance(job, Grade):
            return grade(examiner, job)
        if isinstance(job, Draw):
            return examiner.draw(job.archive, job.stand_ins)
        return examiner.take_turns(job) if isinstance(job, Turns) else examiner.run(job.plan)

    if lacking := [layer for layer in policy.required if layer not in launcher.layers()]:
        raise InputError(
            f"this machine cannot confine student code: it lacks {' and '.join(lacking)}. "
            "`grader doctor` says more; --unconfined grades without that protection"
        )
    examiner = Examiner(assignment, suite, launcher, channel)
    if core is not None:
        processes.pin_family(core)
    ready = Ready(list(suite.checks.values()), launcher.layers())
    channel.send(make_reply(lambda: ready))
    try:
        while True:
            gc.freeze()  # or each judge's first collection would copy every page
            channel.send(
                make_reply(partial(do, msgspec.msgpack.decode(channel.receive(), type=Job)))
            )
    except Closed:
        launcher.close()
        scratch.remove(launcher.scratch.parent)
        os._exit(0)  # pytest's own ending would take longer than grading a student
