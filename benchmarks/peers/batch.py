"""What a tool is given to grade, and what it answers with."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Command, cores

HOMEWORK = Path(__file__).with_name("homework")
DRIVERS = Path(__file__).with_name("drivers")


@dataclass(frozen=True)
class Plan:
    """Only the commands are timed: no tool pays for laying out files or reading scores."""

    commands: list[Command]
    scores: Callable[[], dict[str, float | None]]


@dataclass(frozen=True)
class Batch:
    submissions: list[Path]
    scratch: Path
    programs: Path  # the `bin` folder of the tool's environment

    def command(
        self, program: str, *arguments: str | Path, folder: Path | None = None, worst_exit: int = 0
    ) -> Command:
        variables = {
            "PATH": f"{self.programs}:/usr/bin:/bin",
            "PYTHONPATH": str(HOMEWORK),
            "MPLBACKEND": "Agg",
            # Every core already has a submission, so more threads or workers only cost.
            "OPENBLAS_NUM_THREADS": "1",
            "CHECK50_WORKERS": "1",
        }
        exits = tuple(range(worst_exit + 1))
        return Command(
            [self.programs / program, *arguments], folder or self.scratch, variables, exits
        )

    def own_folders(self) -> list[Path]:
        """Each submission as homework.py, in a folder named after its student."""
        files = [self.scratch / "class" / path.stem / "homework.py" for path in self.submissions]
        for source, file in zip(self.submissions, files, strict=True):
            file.parent.mkdir(parents=True)
            shutil.copy(source, file)
        return files


def shares(files: list[Path]) -> list[list[Path]]:
    """The files dealt out to the cores, for tools that grade many in one process."""
    return [files[core :: cores()] for core in range(min(cores(), len(files)))]


def from_json(
    commands: list[Command], files: list[Path], score: Callable[[dict], float] | None = None
) -> Plan:
    """The plan of a tool that leaves a results.json beside each file."""

    def read(file: Path) -> float:
        results = json.loads(file.with_name("results.json").read_bytes())
        return score(results) if score else results["score"]

    return Plan(commands, lambda: {file.parent.name: read(file) for file in files})
