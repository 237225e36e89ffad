"""Names what differs in the data, the settings and the libraries of two runs."""

import math

from reportgen.judge.changed_data import copies_differ
from reportgen.records.base import Note, note
from reportgen.records.data import ColumnProfile
from reportgen.records.snapshot import DatasetState

_BLANK_RISE = 0.2
_SHIFT = 0.25  # of a standard deviation
_SPREAD_RATIO = 2.0
_SHARE_SHIFT = 0.1
_NOISE = 4.0  # standard errors
_ROWS_NOT_LOST_BY_CHANCE = 10


def differences(kind: str, old: dict[str, str], new: dict[str, str]) -> list[Note]:
    """One note for each parameter, setting or library whose value is not the same."""
    return [
        note(f"change.{kind}", name=name, old=old.get(name, ""), new=new.get(name, ""))
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def target_failures(old: DatasetState, new: DatasetState) -> list[Note]:
    """Scores can well rise when another question is asked, or a hard class is lost."""
    if old.target != new.target and old.rows_fingerprint != new.rows_fingerprint:
        return [note("change.other_target", old=old.target, new=new.target)]
    lost = [
        name
        for name, count in zip(old.classes, old.class_counts, strict=True)
        if name not in new.classes and count * new.rows / old.rows >= _ROWS_NOT_LOST_BY_CHANCE
    ]
    return [note("change.classes_lost", names=lost)] if lost else []


def data_notes(old: DatasetState, new: DatasetState, same_data: bool) -> list[Note]:
    notes = []
    if old.rows != new.rows:
        notes.append(note("change.rows", old=old.rows, new=new.rows))
    elif not same_data:
        same_table = old.fingerprint == new.fingerprint
        notes.append(note("change.other_split" if same_table else "change.other_values"))
    if not same_data and copies_differ(old.copies, new.copies):
        notes.append(note("change.copies", old=old.copies, new=new.copies))
    before, now = ({column.name: column for column in state.columns} for state in (old, new))
    blank, drifted = [], []
    for name in (name for name in before if name in now):
        if now[name].missing / new.rows - before[name].missing / old.rows > _BLANK_RISE:
            blank.append(name)
        elif _drifted(before[name], now[name], 1 / old.rows + 1 / new.rows):
            drifted.append(name)
    lists = {
        "vanished": [name for name in before if name not in now],
        "blank": blank,
        "drifted": drifted,
        "new_columns": [name for name in now if name not in before],
        "classes_gone": [name for name in old.classes if name not in new.classes],
        "classes_new": [name for name in new.classes if name not in old.classes],
    }
    notes += [note(f"change.{key}", names=names) for key, names in lists.items() if names]
    return notes + differences("setting", _settings(old), _settings(new))


def _settings(state: DatasetState) -> dict[str, str]:
    return state.settings | {"target": state.target, "positive": state.choices.positive or ""}


def _drifted(old: ColumnProfile, new: ColumnProfile, sampling: float) -> bool:
    """A shift that is both large and beyond chance. `sampling` is 1/n + 1/m."""
    if old.kind != new.kind:
        return True
    noise = _NOISE * math.sqrt(sampling)
    if old.mean is not None and new.mean is not None:
        narrow, wide = sorted((old.spread or 0.0, new.spread or 0.0))
        moved = abs(new.mean - old.mean) > max(_SHIFT, noise) * (old.spread or 0.0)
        return moved or wide > (_SPREAD_RATIO + noise) * narrow
    shifts = (abs(old.shares.get(c, 0) - new.shares.get(c, 0)) for c in old.shares | new.shares)
    return max(shifts, default=0.0) > max(_SHARE_SHIFT, noise / 2)
