"""Grades many submissions with one start of Otter: AUTOGRADER_ZIP SUBMISSION..."""

import json
import sys
from pathlib import Path

from otter.api import grade_submission

for submission in map(Path, sys.argv[2:]):
    score = grade_submission(str(submission), sys.argv[1], quiet=True).total
    submission.with_name("results.json").write_text(json.dumps({"score": score}))
