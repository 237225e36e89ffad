"""The order of the stages: config → tables → fitted models → records → figures → page."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from reportgen.config.load import Project
from reportgen.errors import UserError
from reportgen.judge.comparison import compare_snapshots
from reportgen.judge.snapshots import take_snapshot, with_accepted
from reportgen.page import gate_files
from reportgen.page.exports import exported_figures
from reportgen.page.html import Page, Past
from reportgen.page.numbers import results_json, scores_csv
from reportgen.page.studio import Studio
from reportgen.page.words import Words
from reportgen.records.base import note
from reportgen.records.changes import Comparison
from reportgen.records.privacy import publishable
from reportgen.records.results import DatasetResult, Run
from reportgen.records.snapshot import Snapshot
from reportgen.report import Report
from reportgen.run import stored
from reportgen.run.cache import Cache
from reportgen.run.files import write_whole
from reportgen.run.model_files import check_models_folder, save_models
from reportgen.run.options import Options
from reportgen.run.publish import check_writable
from reportgen.study.aim import Aim
from reportgen.study.freshness import export_faults
from reportgen.study.identity import run_identity

_FILES = ("index.html", "scores.csv", "results.json")
_GATE_FILES = ("junit.xml", "summary.md")


def build(project: Project, options: Options, out: Path | None, checking: bool = False) -> Report:
    """Build the report, and publish it if `out` is given."""
    config, cache = project.config, Cache(options.cache)
    baseline = _baseline(project, required=checking)
    aim = Aim(baseline, gate=baseline is not None, forgiving=checking)
    if out:
        check_writable(out, _FILES + _GATE_FILES if checking else _FILES)
        check_models_folder(project, out)
    words = Words(options.lang or config.lang)
    with closing(Studio(cache, options)) as studio:
        page = Page(project, words, studio)
        run = _run(project, aim, options, cache, studio.open, page.add)
        today = take_snapshot(run)
        comparison = _compare(project, run, baseline, today) if baseline else None
        history, damaged = _history(project, today)
        html = page.render(run, Past(today, baseline, comparison, history, len(damaged)))
        contents = (html.encode(), scores_csv(run), results_json(run, today, comparison))
        files = dict(zip(_FILES, contents, strict=True)) | exported_figures(page.desk)
        studio.keep()
    if checking and comparison:
        files["junit.xml"] = gate_files.junit_xml(words, comparison)
        files["summary.md"] = gate_files.summary_md(words, comparison)
    report = Report(run, comparison, files, words, page.desk.drawings)
    if out:
        report.save(out)
    save_models(project, run)
    if config.history:
        stored.add_to_history(project.path(config.history), project.name, history[-1])
    cache.trim()
    return report


def accept(project: Project, options: Options, models: list[str]) -> tuple[Snapshot, list[str]]:
    """Record today's behaviour of the named models, or of all. Returns it with their names."""
    path = _baseline_path(project)
    old = stored.read_snapshot(path) if models and path.exists() else None
    if not models and path.exists():
        stored.refuse_newer(path)
    settings: dict[str, object] = {"sections": [], "save_models": None}
    project = replace(project, config=project.config.model_copy(update=settings))
    run = _run(project, Aim(old, gate=True), options, cache := Cache(options.cache))
    entries = {m.name: m.info.entry for dataset in run.datasets for m in dataset.models}
    names = [name for name, entry in entries.items() if entry in models or name in models]
    names += [name for name in models if name not in {*entries, *entries.values()}]
    words = Words("en")
    failed = [(d, m) for d, m in run.failures if m.name in names or not models]
    if failed:
        reasons = [f"{dataset} / {m.name}: {words(m.reason)}" for dataset, m in failed if m.reason]
        raise UserError("\n  ".join(["a failed model cannot be accepted:", *reasons]))
    baseline = with_accepted(old, take_snapshot(run), names)
    write_whole(path, stored.snapshot_bytes(baseline))
    cache.trim()
    return baseline, names or list(entries)


def validate(project: Project) -> dict[str, tuple[int, int, int]]:
    """Check everything short of training. Returns each dataset's rows, features and models."""
    from reportgen.learn.imports import importing_from
    from reportgen.study.plan import make_plan

    Page(project, Words("en"), Studio(Cache(False), Options()))
    with importing_from(project.folder):
        plans, _ = make_plan(project, Aim())
    _refuse_bad_exports(project, {plan.name: plan.dataset.card.rows for plan in plans})
    return {p.name: (p.dataset.card.rows, len(p.dataset.columns), len(p.recipes)) for p in plans}


def _run(
    project: Project,
    aim: Aim,
    options: Options,
    cache: Cache,
    before_training: Callable[[], object] = lambda: None,
    on_dataset: Callable[[DatasetResult], None] = lambda dataset: None,
) -> Run:
    def on_plan(rows: Mapping[str, int]) -> None:
        if not aim.forgiving:
            _refuse_bad_exports(project, rows)

    identity = None if project.document.mistakes else run_identity(project)
    pinned = aim.baseline and {name: state.choices for name, state in aim.baseline.datasets.items()}
    key = identity and cache.key(identity, pinned, aim.gate)
    if run := cache.get(key, Run):
        on_plan({dataset.name: dataset.card.rows for dataset in run.datasets})
        return run
    before_training()
    with _quick_imports():
        from reportgen.study.execute import study

    run = study(project, aim, options, cache, on_plan, on_dataset)
    # A failure may not recur, and a table may have been rewritten while it was being read.
    if key and not run.failures and not run.broken and identity == run_identity(project):
        cache.put(key, run)
    return run


@contextmanager
def _quick_imports() -> Iterator[None]:
    """Collecting garbage in the middle of scikit-learn's imports finds none, and costs a tenth."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _refuse_bad_exports(project: Project, rows: Mapping[str, int]) -> None:
    for name, faults in export_faults(project, rows).items():
        for fault in faults:
            key = fault.key.removeprefix("change.")
            project.document.complain(("datasets", name, key), Words("en")(fault))
    project.document.raise_mistakes()


def _baseline_path(project: Project) -> Path:
    if project.baseline_path is None:
        raise UserError("a baseline is kept beside a config file, so give the path of one")
    return project.baseline_path


def _baseline(project: Project, required: bool) -> Snapshot | None:
    path = _baseline_path(project) if required else project.baseline_path
    if path and path.exists():
        return stored.read_snapshot(path)
    if required:
        project.document.raise_mistakes()
        raise UserError(
            f"there is no baseline {path}. Record one with: reportgen accept {project.document.label}"
        )
    return None


def _compare(project: Project, run: Run, baseline: Snapshot, today: Snapshot) -> Comparison:
    faults = export_faults(project, {dataset.name: dataset.card.rows for dataset in run.datasets})
    for name, reason in run.broken.items():
        faults[name] = [note("change.dataset_broken", reason=publishable(reason))]
    entries = {m.name: m.info.entry for dataset in run.datasets for m in dataset.models}
    comparison = compare_snapshots(
        baseline,
        today,
        lambda dataset, model: project.config.tolerances(dataset, model, entries.get(model, model)),
        faults,
    )
    changes = {change.dataset: change for change in comparison.datasets}
    for dataset in run.datasets:
        changes[dataset.name].notes.extend(n for n in dataset.notes if n.key.startswith("pinned."))
    return comparison


def _history(project: Project, today: Snapshot) -> tuple[list[Snapshot], list[str]]:
    if project.config.history is None:
        return [], []
    records, damaged = stored.read_history(project.path(project.config.history), project.name)
    return [*records, stored.history_record(today)], damaged
