"""Time reading and preparing a large table against a bare pandas.read_csv.

python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from reportgen.config.schema import DatasetSpec
from reportgen.data.load import load_dataset

GOAL = 2.0


def write_table(path: Path, rows: int) -> None:
    """Twenty columns: a row number, ten decimals, four integers, four of text and the target."""
    random = np.random.default_rng(0)
    columns = {"id": pa.array(np.arange(1, rows + 1))}
    for index in range(10):
        gaps = random.random(rows) < (0.05 if index < 2 else 0)
        columns[f"measure_{index}"] = pa.array(random.normal(50, 20, rows).round(4), mask=gaps)
    for index in range(4):
        columns[f"count_{index}"] = pa.array(random.integers(0, 10 ** (index + 1), rows))
    for levels in (3, 12, 50, 2000):
        names = pa.array([f"kind-{level}" for level in range(levels)])
        columns[f"group_{levels}"] = names.take(random.integers(0, levels, rows))
    columns["churned"] = pa.array(["no", "yes"]).take(random.binomial(1, 0.3, rows))
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(rows: int = 1_000_000) -> float:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "table.csv"
        write_table(path, rows)
        spec = DatasetSpec(file=path.name, target="churned")
        theirs = seconds(lambda: pd.read_csv(path))
        ours = seconds(lambda: load_dataset(spec, path.parent, seed=0))
    print(f"{rows:,} rows, 20 columns")
    print(f"pandas.read_csv  {theirs:.2f} s")
    print(f"load_dataset     {ours:.2f} s")
    print(f"ratio            {ours / theirs:.2f} (goal: at most {GOAL:g})")
    return ours / theirs


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
