"""The floor: runs each file named on the command line, calls the checks, and saves the scores."""

import json
import runpy
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from checks import CHECKS

for submission in map(Path, sys.argv[1:]):
    student, score = SimpleNamespace(**runpy.run_path(str(submission))), 0
    for check in CHECKS.values():
        with suppress(Exception):
            check(student)
            score += 1
    submission.with_name("results.json").write_text(json.dumps({"score": score}))
