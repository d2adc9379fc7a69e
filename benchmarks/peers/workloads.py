"""The class that every tool grades, as bare functions and as students really hand it in."""

from pathlib import Path

from assignments.shared.sample_class import write_sample_class
from benchmarks.peers.batch import HOMEWORK
from grader.assignment import load_assignment

IMPORTS = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

"""
TRAINING_SCRIPT = """

table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["x1", "x2"])
table["label"] = np.where(table.x1 + table.x2**2 > 1, 1, -1)
X_train, y_train = np.c_[np.ones(300), table[["x1", "x2"]]], table.label.to_numpy()
w_best, history = pocket(X_train, y_train, 1000)
print(table.describe(), zero_one_loss(w_best, X_train, y_train))
plt.plot(np.asarray(history))
plt.show()
plt.close()
"""


def write_class(folder: Path, size: int) -> dict[str, set[str]]:
    return write_sample_class(load_assignment(HOMEWORK), folder, size)


def with_scripts(submissions: list[Path], folder: Path) -> list[Path]:
    """Copies that start by importing matplotlib and pandas, and end in a training script."""
    folder.mkdir()
    for path in submissions:
        source = IMPORTS + path.read_text(encoding="utf-8") + TRAINING_SCRIPT
        (folder / path.name).write_text(source, encoding="utf-8")
    return [folder / path.name for path in submissions]
