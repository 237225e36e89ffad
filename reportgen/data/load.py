"""From a dataset's settings to the dataset, step by step."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen.config.schema import DatasetSpec
from reportgen.data.cases import configured_cases, unknown_keys
from reportgen.data.categories import find_levels
from reportgen.data.conventions import find_conventions
from reportgen.data.dataset import Dataset
from reportgen.data.findings import find_all, share_of_copies
from reportgen.data.kinds import ColumnReader, Typed
from reportgen.data.labels import Target, default_positive, named_positive, read_target
from reportgen.data.profile import profile_column
from reportgen.data.request import Request, find_request
from reportgen.data.roles import Training
from reportgen.data.selection import select_features
from reportgen.data.sources import Source, open_source
from reportgen.data.splits import Rows, hold_out, outer_folds
from reportgen.data.threads import map_columns
from reportgen.errors import SettingError, SettingErrors, UserError
from reportgen.records.base import Array, Note, note
from reportgen.records.codec import fingerprint
from reportgen.records.data import DataCard


def load_dataset(
    spec: DatasetSpec, folder: Path, seed: int, pinned_features: Sequence[str] | None = None
) -> Dataset:
    """`pinned_features` are a baseline's features, used in place of today's automatic choice."""
    source = open_source(spec, folder, seed)
    request, target, positive = _check_settings(spec, source)
    table = source.table.keep(target.codes >= 0)
    y = target.codes[target.codes >= 0]
    needed = [column for column in range(len(table.names)) if not request.barred(column)]
    needed += [] if request.time is None else [request.time]
    needed = [c for c in needed if c != target.column and c not in request.categorical]
    reader = ColumnReader(table, find_conventions(table, needed, spec))

    rows = Rows(y, _groups(reader, request.group), _times(reader, request.time))
    train, test, split_note = _split(spec, reader, request, rows, seed)
    folds, repeats, fold_notes = outer_folds(rows, train, spec.cv, seed)

    is_train = np.zeros(len(y), bool)
    is_train[train] = True
    training = None if source.curated else Training(is_train, y[is_train], len(source.table))
    selection = select_features(reader, request, training, pinned_features)
    _require_in_test_file(source, list(selection.features))
    features = map_columns(Typed.as_feature, selection.features.values(), len(y))
    profiles = map_columns(lambda feature: profile_column(*feature), features, len(y))
    columns, values = zip(*features, strict=True)
    cases = None
    if spec.predict:
        cases, columns = configured_cases(spec, folder, reader, columns)

    card = DataCard(
        target=table.names[target.column],
        rows=len(y),
        train_rows=len(train),
        test_rows=len(test),
        folds=len(folds) // max(repeats, 1),
        repeats=repeats,
        classes=target.classes,
        class_counts=np.bincount(y).tolist(),
        positive=default_positive(target.classes, y[train]) if positive is None else positive,
        features=profiles,
        left_out=selection.left_out,
        automatic_features=selection.automatic,
        reading=[*table.notes, *reader.notes(), split_note, *fold_notes],
        findings=[],
        fingerprint=fingerprint([each.fingerprint for each in profiles], target.classes, y),
        rows_fingerprint=fingerprint(target.classes, y, test),
        credit=source.credit,
    )
    plot = [list(selection.features).index(column) for column in request.plot]
    dataset = Dataset(
        X=_side_by_side(values),
        columns=columns,
        y=y,
        labels=target.labels,
        train=train,
        test=test,
        folds=folds,
        groups=rows.groups,
        times=rows.times,
        cases=cases,
        card=card,
        plot=(plot[0], plot[1]) if plot else None,
    )
    card = replace(card, copies=share_of_copies(dataset))
    dataset = replace(dataset, card=card)
    findings = find_all(dataset, len(source.table) - len(y), spec.generator is not None)
    return replace(dataset, card=replace(card, findings=findings))


def _check_settings(spec: DatasetSpec, source: Source) -> tuple[Request, Target, int | None]:
    table = source.table
    errors: list[SettingError] = []
    request = find_request(spec, table, source.own_target, errors)
    target = positive = None
    if request.target is not None:
        _require_in_test_file(source, [request.target])
        is_own = source.curated and request.target == table.find(source.own_target)
        trusted = is_own or request.target in request.categorical | table.categorical
        try:
            target = read_target(table, request.target, spec, trusted)
            if is_own and source.class_names:
                names = [source.class_names[label] for label in target.labels]
                target = replace(target, classes=names)
            if spec.positive is not None:
                positive = named_positive(spec.positive, target.classes)
        except SettingError as error:
            errors.append(error)
    if isinstance(spec.predict, list):
        errors += unknown_keys(spec.predict, table)
    if errors or target is None:
        raise errors[0] if len(errors) == 1 else SettingErrors(errors)
    return request, target, positive


def _require_in_test_file(source: Source, columns: Sequence[int]) -> None:
    table = source.table
    if absent := [f"'{table.names[c]}'" for c in columns if c in source.absent_from_test]:
        raise SettingError(
            f"{table.test_source} has no column {', '.join(absent[:10])}. "
            f"It needs the target and the features of {table.source}.",
            "test_file",
        )


def _groups(reader: ColumnReader, column: int | None) -> Array | None:
    if column is None:
        return None
    codes = find_levels(reader.distinct(column), reader.conventions.options).values.codes
    _require_filled(reader, column, codes < 0, "group")
    return codes


def _times(reader: ColumnReader, column: int | None) -> Array | None:
    if column is None:
        return None
    times = reader.read(column)
    if times.texts is not None:
        raise SettingError(
            f"'{times.name}' holds neither dates nor numbers, so it does not say which rows "
            "are the latest.",
            "split",
            "time",
        )
    _require_filled(reader, column, np.isnan(times.values), "time")
    return times.values


def _require_filled(reader: ColumnReader, column: int, gaps: Array, key: str) -> None:
    table = reader.table
    if table.is_test is not None:
        gaps = gaps & ~table.is_test
    if gaps.any():
        raise UserError(
            f"{table.place(int(gaps.argmax()))}: '{table.names[column]}' is missing, so "
            f"`split: {{{key}: ...}}` cannot place the row. Fill the cell, or remove the row."
        )


def _split(
    spec: DatasetSpec, reader: ColumnReader, request: Request, rows: Rows, seed: int
) -> tuple[Array, Array, Note]:
    table = reader.table
    if table.is_test is None:
        by = request.time if request.group is None else request.group
        train, test, said = hold_out(rows, spec.split, seed, "" if by is None else table.names[by])
    else:
        train, test = np.flatnonzero(~table.is_test), np.flatnonzero(table.is_test)
        if not len(test):
            raise SettingError(
                f"No row of {table.test_source} has a label. For new cases, use `predict:`.",
                "test_file",
            )
        said = note("reading.split_file", n=len(test))
    if np.count_nonzero(np.bincount(rows.y[train])) < 2:
        raise SettingError(
            "The training rows hold fewer than two classes, so there is nothing to learn. "
            "Add rows, or hold out others.",
            "split" if table.is_test is None else "file",
        )
    return train, test, said


def _side_by_side(columns: Sequence[Array]) -> Array:
    """np.column_stack, in blocks that fit the processor's cache."""
    X = np.empty((len(columns[0]), len(columns)))

    def fill(start: int) -> None:
        X[start : start + 8192] = np.array([values[start : start + 8192] for values in columns]).T

    map_columns(fill, range(0, len(X), 8192), len(X))
    return X
