"""Fitted models in files: saving ours, and taking in ours or anyone's."""

import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.errors import UserError
from reportgen.learn.encoder import Encoder
from reportgen.learn.fitted import Fitted
from reportgen.records.data import Column

_FORMAT_KEY, _FORMAT = "reportgen_model", 1
# What the short model types, XGBoost and LightGBM hold beyond skops's own list of safe types.
_TRUSTED = {
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
}


def dump_model(fitted: Fitted, file_format: str) -> bytes:
    """The estimator with its preprocessing as plain values, so that no class of ours is stored."""
    bundle = {
        _FORMAT_KEY: _FORMAT,
        "estimator": fitted.estimator,
        "columns": [asdict(column) for column in fitted.columns],
        "classes": fitted.classes,
        "targets": fitted.targets.tolist(),
        "target_classes": fitted.target_classes.tolist(),
        "encoder": fitted.encoder and asdict(fitted.encoder),
        "frame_columns": fitted.frame_columns,
        "positive": fitted.positive,
        "threshold": fitted.threshold,
    }
    if file_format == "pickle":
        import cloudpickle

        return bytes(cloudpickle.dumps(bundle))
    import skops.io

    return bytes(skops.io.dumps(bundle, compression=zipfile.ZIP_DEFLATED))


def load_model(path: Path, trusted: bool, how_to_trust: str) -> Any:
    """A bundle that `dump_model` wrote, or a bare fitted classifier."""
    if not path.is_file():
        raise UserError(f"there is no model file {path}")
    refusal = f"If you trust where it came from, add {how_to_trust}."
    try:
        if zipfile.is_zipfile(path) and "schema.json" in zipfile.ZipFile(path).namelist():
            import skops.io

            unknown = skops.io.get_untrusted_types(file=path)
            if not trusted and (foreign := [name for name in unknown if not _is_safe(name)]):
                raise UserError(f"{path} would run the code of {', '.join(foreign)}. {refusal}")
            model = skops.io.load(path, trusted=unknown)
        elif trusted:
            import joblib

            model = joblib.load(path)
        else:
            raise UserError(
                f"{path} is not a skops file, and a joblib or pickle file runs code when it is "
                f"loaded. {refusal}"
            )
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{path} cannot be loaded: {type(error).__name__}: {error}") from error
    if isinstance(model, dict) and _FORMAT_KEY in model:
        if model[_FORMAT_KEY] > _FORMAT:
            raise UserError(f"{path} was saved by a newer reportgen. Upgrade to open it.")
    elif not (hasattr(model, "predict") and hasattr(model, "classes_")):
        raise UserError(f"{path} does not hold a fitted classifier")
    return model


def _is_safe(name: str) -> bool:
    return name in _TRUSTED


def from_bundle(bundle: dict[str, Any]) -> Fitted:
    return Fitted(
        bundle["estimator"],
        tuple(Column(c["name"], c["kind"], tuple(c["categories"])) for c in bundle["columns"]),
        bundle["classes"],
        np.array(bundle["targets"]),
        np.array(bundle["target_classes"]),
        bundle["encoder"] and Encoder(**bundle["encoder"]),
        bundle["frame_columns"],
        bundle["positive"],
        bundle["threshold"],
    )


def from_estimator(estimator: Any, columns: tuple[Column, ...], targets: Any) -> Fitted:
    """A classifier that was fitted elsewhere, with its own labels as the classes."""
    names = getattr(estimator, "feature_names_in_", None)
    targets = np.asarray(targets)
    return Fitted(
        estimator,
        columns,
        [_label_text(label) for label in targets.tolist()],
        targets,
        np.arange(len(targets)),
        frame_columns=None if names is None else list(names),
        positive=1 if len(targets) == 2 else None,
    )


def _label_text(label: Any) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def adopt(model: Any, dataset: Dataset) -> Fitted:
    """Line a loaded model up with a dataset's columns and classes, by name."""
    if isinstance(model, dict):
        fitted = from_bundle(model)
        needed = [column.name for column in fitted.columns]
    else:
        fitted = from_estimator(model, dataset.columns, model.classes_)
        needed = fitted.frame_columns or []
    here = {column.name: column for column in dataset.columns}
    if absent := [name for name in needed if name not in here]:
        raise ValueError(f"it needs columns that are not among the features: {', '.join(absent)}")
    for column in fitted.columns:
        if column.is_categorical != here[column.name].is_categorical:
            raise ValueError(f"it was fitted with {column.name} as a {column.kind}")
    if not needed and any(column.is_categorical for column in dataset.columns):
        raise ValueError("it was fitted on a bare matrix, so it cannot take text columns")
    card = dataset.card
    index_of = {str(label).lower(): index for index, label in enumerate(dataset.labels.tolist())}
    index_of |= {name: index for index, name in enumerate(card.classes)}
    own = [index_of.get(name, index_of.get(name.lower(), -1)) for name in fitted.classes]
    target_classes = np.array(own)[fitted.target_classes]
    if (target_classes < 0).any():
        raise ValueError("it predicts a class that the table does not have")
    keeps_side = fitted.threshold is not None and fitted.positive is not None
    if keeps_side and len(card.classes) != 2:
        raise ValueError("it has a threshold for two classes, and the table has more")
    return replace(
        fitted,
        columns=dataset.columns,
        classes=card.classes,
        target_classes=target_classes,
        positive=own[fitted.positive or 0] if keeps_side else card.positive,
    )
