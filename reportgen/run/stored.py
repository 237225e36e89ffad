"""Reading and writing what users keep: baselines, history records and results.json."""

import re
import uuid
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from reportgen.errors import UserError
from reportgen.records.packing import check_packing
from reportgen.records.snapshot import FORMAT, Snapshot
from reportgen.run.files import write_whole

HISTORY_SHOWN = 2000
_HISTORY_NAME = re.compile(r"\d{8}T\d{12}Z-[0-9a-f]{8}-(.*)\.json")
_FLAT_BLOCK = re.compile(rb'\{\n +"mean": [^{}]*\}|\[\n +\d[\d,\s]*\]')


class NewerFormat(UserError):
    """The file is whole, but a later release wrote it."""


def read_snapshot(path: Path) -> Snapshot:
    try:
        stored = msgspec.json.decode(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=dict)
        if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
            raise NewerFormat(
                f"{path} has format {stored['format']}, which is newer than format {FORMAT} of "
                "this release. Upgrade reportgen to open it."
            )
        snapshot = msgspec.convert(stored.get("snapshot", stored), Snapshot)
        check_packing(snapshot)
    except OSError as error:
        raise UserError(f"{path}: cannot read it: {error.strerror}") from error
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UserError(
            f"{path} is not a whole baseline, history record or results.json: {error}"
        ) from error
    return snapshot


def refuse_newer(path: Path) -> None:
    """A damaged file may be replaced, but not one that a later release wrote."""
    try:
        read_snapshot(path)
    except NewerFormat:
        raise
    except UserError:
        return


def snapshot_bytes(snapshot: Snapshot) -> bytes:
    """Indented, with each score on one line, so that a diff shows what changed."""
    text = msgspec.json.format(msgspec.json.encode(snapshot), indent=1)
    return _FLAT_BLOCK.sub(lambda block: re.sub(rb"\n *", b" ", block[0]), text) + b"\n"


def history_record(snapshot: Snapshot) -> Snapshot:
    """Scores and fingerprints only, stamped with the time."""
    datasets = {
        name: replace(
            state,
            truth=[],
            models={
                model: replace(stored, predictions=[], map=None, rules=[])
                for model, stored in state.models.items()
            },
        )
        for name, state in snapshot.datasets.items()
    }
    return replace(snapshot, datasets=datasets, created=datetime.now(UTC).isoformat())


def add_to_history(folder: Path, project: str, record: Snapshot) -> None:
    """One file per build under a name of its own, so concurrent builds need no lock."""
    stamp = datetime.fromisoformat(record.created).strftime("%Y%m%dT%H%M%S%fZ")
    name = f"{stamp}-{uuid.uuid4().hex[:8]}-{project}.json"
    write_whole(folder / name, msgspec.json.encode(record))


def read_history(folder: Path, project: str) -> tuple[list[Snapshot], list[str]]:
    """One config's latest records, oldest first, and the names of those that are damaged."""
    names = (_HISTORY_NAME.fullmatch(path.name) for path in folder.glob("*.json"))
    records, damaged = [], []
    for name in sorted(found[0] for found in names if found and found[1] == project)[
        -HISTORY_SHOWN:
    ]:
        try:
            record = read_snapshot(folder / name)
            datetime.fromisoformat(record.created)
        except NewerFormat:
            raise
        except (UserError, ValueError):
            damaged.append(name)
        else:
            records.append(record)
    return records, damaged
