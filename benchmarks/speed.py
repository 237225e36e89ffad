"""Times reportgen beside its peers as whole processes, and compares the ratios with the goals.

Each round runs every process once, so that a busy moment falls on both sides. Medians are shown.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
SHARED = HERE.parents[1] / "shared"
SECTIONS = "summary data scores boundaries trees impurity diagnostics importance closeups history"
MOST_MEMORY, MOST_PAGE = 2 * 2**30, 1_500_000
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""
API_SCRIPT = """
import json, sys, pydoc, pandas, reportgen
config = json.load(open(sys.argv[1]))
models = {name: pydoc.locate(m["type"])(**m["params"]) for name, m in config["models"].items()}
data = {name: (pandas.read_csv(d["file"]), "y") for name, d in config["datasets"].items()}
reportgen.compare(models, data, cv=config["cv"]).save("out")
"""


class Skip(Exception):
    """Why a row cannot be measured here."""


@dataclass(frozen=True)
class Process:
    command: tuple[str, ...]
    warm: bool = False  # it keeps the cache and the output of its last run


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    processes: Callable[[], tuple[Process, Process]]  # ours and the peer's, with their input made
    times_as_fast: float | None = None
    at_most: float | None = None  # times the peer's time
    bounded: bool = False  # memory and page size have goals too


@dataclass(frozen=True)
class Measure:
    seconds: float
    memory: int  # of the largest process
    page: int


def python(*arguments, interpreter=sys.executable, warm=False):
    return Process((interpreter, *map(str, arguments)), warm)


def reportgen(*arguments, warm=False):
    return python("-m", "reportgen", *arguments, warm=warm)


def build(source, *arguments, command="build", warm=False):
    return reportgen(command, source, *arguments, "--out", "out", "--quiet", warm=warm)


def peer(script, *arguments, **options):
    return python(HERE / "peers" / script, *arguments, **options)


def shared(name):
    if not (SHARED / name).exists():
        raise Skip(f"needs ../shared/{name}, which is not part of the project")
    return SHARED / name


@cache
def table(folder, rows, columns, classes=2, seed=0):
    import pandas as pd
    from sklearn.datasets import make_classification

    informative = {"n_informative": min(columns, 10), "n_redundant": 0}
    X, y = make_classification(rows, columns, n_classes=classes, random_state=seed, **informative)
    path = folder / f"table-{rows}-{columns}-{classes}-{seed}.csv"
    pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y).to_csv(path, index=False)
    return path


def config(folder, name, tables, models=None, **settings):
    """In JSON and with dotted types, so that peers/bare_fits.py can do the same fits."""
    models = models or [
        ("linear_model.LogisticRegression", {"max_iter": 1000}),
        ("tree.DecisionTreeClassifier", {"max_depth": 8}),
        ("svm.SVC", {}),
        ("ensemble.RandomForestClassifier", {}),
    ]
    settings |= {
        "cv": {"folds": 5, "repeats": 1},
        "datasets": {path.stem: {"file": str(path), "target": "y"} for path in tables},
        "models": {
            f"M{at}": {"type": f"sklearn.{kind}", "params": params}
            for at, (kind, params) in enumerate(models)
        },
    }
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(settings))
    return path


def goal_rows(folder, options):
    def display(resolution):
        return build(shared("configs/ten_by_three.yaml")), peer("boundary_display.py", resolution)

    def mesh():
        return build(shared("configs/four_by_three.yaml")), peer("full_mesh.py")

    def skore(warm=False):
        ours, interpreter = build(shared("configs/bank.yaml"), warm=warm), options.skore_python
        if subprocess.run([interpreter, "-c", "import skore"], capture_output=True).returncode:
            raise Skip("needs skore: install the `bench` extra, or give --skore-python")
        return ours, peer("bank_skore.py", shared("data/bank.csv"), interpreter=interpreter)

    def bare():
        ours = build(shared("configs/bank.yaml"))
        return ours, peer("bank_cross_validate.py", shared("data/bank.csv"))

    def scaling():
        return [build(table(folder, rows, 20), "--target", "y") for rows in (many, many // 10)]

    many, ten, bank = options.large_rows, "ten_by_three, cold", "bank, cold"
    return {
        "display-512": Row(ten, "DecisionBoundaryDisplay at 512", partial(display, 512), 4),
        "display-100": Row(ten, "DecisionBoundaryDisplay at 100", partial(display, 100), 2),
        "mesh": Row("four_by_three, cold", "a full mesh of step 0.005", mesh, 4),
        "skore": Row(bank, "skore", skore, 2),
        "cross-validate": Row(bank, "bare cross_validate", bare, at_most=1.2),
        "rebuild": Row("bank, unchanged", "skore", partial(skore, warm=True), 30),
        "million": Row(f"{many:,} rows", f"{many // 10:,} rows", scaling, at_most=12, bounded=True),
    }


def other_rows(folder):
    def ordinary(name="ordinary", **settings):
        return config(folder, name, [table(folder, 2000, 12)], **settings)

    def section(name):
        history = {"history": "history"} if name == "history" else {}
        return build(ordinary(name, sections=[name], **history)), build(ordinary("no", sections=[]))

    def check():
        measure(reportgen("accept", path := ordinary("accepted")), folder / "accept")
        return build(path, command="check"), build(ordinary())

    def beside_reading(*arguments):
        script = "import sys, pandas, sklearn.ensemble; pandas.read_csv(sys.argv[1])"
        return reportgen(*arguments), python("-c", script, table(folder, 2000, 12))

    def init():
        return beside_reading("init", table(folder, 2000, 12), "--target", "y")

    def beside_fits(name, shapes, models=None):
        path = config(folder, name, [table(folder, *shape) for shape in shapes], models)
        return build(path), peer("bare_fits.py", path)

    def usage():
        return reportgen("--help"), python("-c", "import click")

    def api():
        return python("-c", API_SCRIPT, ordinary()), peer("bare_fits.py", ordinary())

    reading, fits = "importing scikit-learn and reading the table", "the bare fits"
    twenty = [("tree.DecisionTreeClassifier", {"max_depth": n}) for n in range(1, 8)]
    twenty += [("neighbors.KNeighborsClassifier", {"n_neighbors": n}) for n in range(1, 8)]
    twenty += [("svm.SVC", {"C": 2**n}) for n in range(6)]
    small = [(200, 4, 2, seed) for seed in range(20)]
    return {
        name: Row(f"section {name}", "a build with no section", partial(section, name))
        for name in SECTIONS.split()
    } | {
        "check": Row("check", "build", check),
        "init": Row("init", reading, init),
        "validate": Row("validate", reading, lambda: beside_reading("validate", ordinary())),
        "help": Row("--help", "importing click", usage),
        "api": Row("compare() and save()", fits, api),
        "columns": Row("5,000 columns", fits, partial(beside_fits, "columns", [(500, 5000)])),
        "classes": Row("50 classes", fits, partial(beside_fits, "classes", [(2500, 20, 50)])),
        "grid": Row("20 datasets by 20 models", fits, partial(beside_fits, "grid", small, twenty)),
    }


def measure(process, folder):
    if not process.warm:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    env = os.environ | {"REPORTGEN_CACHE_DIR": str(folder / "cache"), "MPLBACKEND": "agg"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # else one side may compile its source in every run
    log, page = folder / "log", folder / "out" / "index.html"
    with log.open("w") as output:
        # A process counts its parent's peak memory as its own, so a small one starts and times it.
        command = [sys.executable, "-S", "-c", STOPWATCH, *process.command]
        done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=output)
    if done.returncode:
        sys.exit(f"{' '.join(process.command)} failed:\n{log.read_text()}")
    seconds, memory = done.stdout.split()
    memory = int(memory) * (1 if sys.platform == "darwin" else 1024)
    return Measure(float(seconds), memory, page.stat().st_size if page.exists() else 0)


def judged(row, ours, theirs):
    """The row's cells after its name, and whether it meets its goal."""
    own, other = (median(one.seconds for one in side) for side in (ours, theirs))
    result, goal, met = f"{own / other:.2f} times its time", "", True
    if row.times_as_fast:
        result, goal = f"{other / own:.1f} times as fast", f"{row.times_as_fast} times as fast"
        met = other / own >= row.times_as_fast
    elif row.at_most:
        goal, met = f"at most {row.at_most}", own / other <= row.at_most
    if row.bounded:
        memory, page = max(one.memory for one in ours), max(one.page for one in ours)
        result += f", {memory / 2**30:.2f} GiB, page {page / 1e6:.2f} MB"
        goal += f", {MOST_MEMORY // 2**30} GiB, {MOST_PAGE / 1e6} MB"
        met = met and memory <= MOST_MEMORY and page < MOST_PAGE
    goal = goal and f"{goal}: {'met' if met else 'MISSED'}"
    return [row.work, f"{own:.2f} s", row.against, f"{other:.2f} s", result, goal], met


def run_rows(rows, folder, repeats):
    pairs = {}
    for name, row in rows.items():
        try:
            pairs[name] = row.processes()
        except Skip as reason:
            print(f"Skipped {name}: {reason}")
    distinct = dict.fromkeys(process for pair in pairs.values() for process in pair)
    places = {process: folder / f"run-{at}" for at, process in enumerate(distinct)}
    for process in (process for process in places if process.warm):
        measure(process, places[process])
    measures = defaultdict(list)
    for number in range(repeats):
        print(f"Round {number + 1} of {repeats}", file=sys.stderr)
        for process, place in places.items():
            measures[process].append(measure(process, place))
    print("| Row | Work | Ours | Against | Its time | Result | Goal |\n" + "|---" * 7 + "|")
    all_met = True
    for name, (ours, theirs) in pairs.items():
        cells, met = judged(rows[name], measures[ours], measures[theirs])
        print(f"| {' | '.join([name, *cells])} |")
        all_met &= met
    return all_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="rows by name (default: all that have a goal)")
    parser.add_argument("--others", action="store_true", help="time the rows without a goal")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--large-rows", type=int, default=1_000_000, help="size of `million`")
    parser.add_argument("--skore-python", default=sys.executable, help="a Python that has skore")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        goals, others = goal_rows(Path(scratch), options), other_rows(Path(scratch))
        known = goals | others
        if unknown := set(options.rows) - known.keys():
            parser.error(f"no row {', '.join(unknown)}. Choose from: {', '.join(known)}")
        names = options.rows or (others if options.others else goals)
        met = run_rows({name: known[name] for name in names}, Path(scratch), options.repeats)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
