"""The Python entry points: thin callers of the same pipeline as the command line."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen import pipeline
from reportgen.config.load import open_config
from reportgen.errors import UserError
from reportgen.report import Report
from reportgen.run.options import Options

Source = str | Path | Mapping[str, Any]


def build(
    config: Source,
    *,
    out: str | Path | None = None,
    lang: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Report:
    """Build the report of a config file or mapping. It is written only if `out` is given."""
    options = _options(lang, jobs, cache, scheduler)
    return pipeline.build(open_config(config), options, Path(out) if out else None)


def check(
    config: str | Path,
    *,
    out: str | Path | None = None,
    lang: str | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Report:
    """Build and compare with the baseline. Call `assert_ok()` on the result."""
    options = _options(lang, jobs, cache, scheduler)
    return pipeline.build(open_config(config), options, Path(out) if out else None, checking=True)


def accept(
    config: str | Path, models: Iterable[str] = (), *, jobs: int | None = None, cache: bool = True
) -> Path:
    """Record today's behaviour as the baseline, and return the baseline's path."""
    project = open_config(config)
    names = [models] if isinstance(models, str) else list(models)
    pipeline.accept(project, _options(None, jobs, cache, None), names)
    assert project.baseline_path
    return project.baseline_path


def compare(
    models: Mapping[str, Any] | None,
    datasets: Mapping[str, Any],
    *,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    **settings: Any,
) -> Report:
    """Compare your own estimators, which are cloned and never altered, on your own data.

    A model is an estimator, a short type name, or a config entry. A dataset is `(X, y)`,
    `(DataFrame, target column)`, or a config entry. `settings` are the config's top-level keys.
    """
    config = settings | {"datasets": {name: _dataset(name, d) for name, d in datasets.items()}}
    if models is not None:
        config["models"] = {
            name: model if isinstance(model, Mapping) else {"type": model}
            for name, model in models.items()
        }
    return build(config, jobs=jobs, cache=cache, scheduler=scheduler)


def _options(lang: str | None, jobs: int | None, cache: bool, scheduler: str | None) -> Options:
    if lang not in (None, "en", "ja"):
        raise UserError(f"lang must be 'en' or 'ja', not {lang!r}")
    if jobs is not None and jobs < 1:
        raise UserError(f"jobs must be at least 1, not {jobs}")
    options = Options(cache=cache, scheduler=scheduler, lang=lang)
    return replace(options, jobs=jobs) if jobs else options


def _dataset(name: str, given: Any) -> Any:
    import numpy as np
    import pandas as pd

    if isinstance(given, Mapping):
        return given
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise UserError(f"dataset '{name}': give (X, y), or (DataFrame, the target's name)")
    X, y = given
    if isinstance(X, pd.DataFrame) and isinstance(y, str):
        return {"data": X, "target": y}
    entry: dict[str, Any] = {}
    if not isinstance(X, pd.DataFrame):
        X = X.toarray() if hasattr(X, "toarray") else X
        if np.ndim(X) != 2:
            raise UserError(
                f"dataset '{name}': X must have rows and columns, not {np.ndim(X)} axes"
            )
        X = pd.DataFrame(X).infer_objects().rename(columns=lambda at: f"x{at + 1}")
        entry["features"] = list(X.columns)  # a pipeline may count on their positions
    labels = y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y
    labels = pd.Series(labels if isinstance(labels, pd.Series) else np.squeeze(labels).tolist())
    if len(labels) != len(X):
        raise UserError(f"dataset '{name}': X has {len(X):,} rows, but y has {len(labels):,}")
    target = labels.name if isinstance(labels.name, str) else "target"
    if target in X.columns and labels.name != target:
        target = "target (y)"
    return entry | {"data": X.assign(**{target: labels.array}), "target": target}
