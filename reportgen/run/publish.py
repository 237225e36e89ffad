"""Puts a build's files into a folder that may hold other people's files too."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.errors import UserError
from reportgen.run.files import STAGED_PREFIX, stage, write_whole

MANIFEST = ".reportgen-files.json"
_LOCK = ".reportgen-lock"

Manifest = dict[str, list[str]]  # file name -> hashes of the contents that we may have left there


def check_writable(folder: Path, names: Iterable[str]) -> None:
    """Refuse, before any work, to replace a file that no earlier build wrote."""
    blocker = next((place for place in (folder, *folder.parents) if place.exists()), folder)
    if not blocker.is_dir():
        raise UserError(f"{blocker} is a file, so the folder {folder} cannot be made")
    present = [name for name in names if (folder / name).exists()]
    ours = _read_manifest(folder)  # read second: a concurrent build lists files before it writes
    for name in present:
        if name not in ours or not (folder / name).is_file():
            raise UserError(
                f"{folder / name} was not written by reportgen, so it is left alone. "
                "Move it, or choose another folder."
            )


def publish(folder: Path, files: Mapping[str, bytes], remove_others: bool = True) -> None:
    """Everything is on disk before anything is replaced, so a full disk changes nothing."""
    from filelock import FileLock

    check_writable(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        before = _read_manifest(folder)
        after = {name: [_hash(content)] for name, content in files.items()}
        after = after if remove_others else before | after
        try:
            staged = {name: stage(folder, content) for name, content in files.items()}
            either = {name: before.get(name, []) + after.get(name, []) for name in before | after}
            _write_manifest(folder, either)
            for name in sorted(staged, key=lambda name: name == "index.html"):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                staged[name].replace(folder / name)
        finally:
            for leftover in folder.glob(f"{STAGED_PREFIX}*"):  # also those of a killed build
                leftover.unlink()
        for name in before.keys() - after.keys():
            _remove_if_unchanged(folder, name, before[name])
        _write_manifest(folder, after)


def _remove_if_unchanged(folder: Path, name: str, hashes: list[str]) -> None:
    path = folder / name
    with suppress(OSError):
        if path.resolve().is_relative_to(folder.resolve()) and _hash(path.read_bytes()) in hashes:
            path.unlink()
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _read_manifest(folder: Path) -> Manifest:
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {name: list(hashes) for name, hashes in listed.items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=1, sort_keys=True).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
