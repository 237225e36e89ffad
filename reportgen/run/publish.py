"""Puts a build's files into a folder that may hold other people's files too."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from reportgen.errors import UserError
from reportgen.run.environment import file_hash
from reportgen.run.files import STAGED_PREFIX, stage, write_whole

MANIFEST = ".reportgen-files.json"
_LOCK = ".reportgen-lock"

Manifest = dict[str, list[str]]  # file name -> hashes of the contents that we may have left there


def check_writable(folder: Path, names: Iterable[str]) -> None:
    """Refuse, before any work, to replace a file that no earlier build wrote."""
    with _lock(folder) if (folder / MANIFEST).exists() else nullcontext():
        _refuse_others_files(folder, names)


def publish(folder: Path, files: Mapping[str, bytes], remove_others: bool = True) -> None:
    """Everything is on disk before anything is replaced, so a full disk changes nothing."""
    check_writable(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    with _lock(folder):
        before = _read_manifest(folder)
        after = {name: [hashlib.sha256(content).hexdigest()] for name, content in files.items()}
        after = after if remove_others else before | after
        either = {name: before.get(name, []) + after.get(name, []) for name in before | after}
        try:
            staged = {name: stage(folder, content) for name, content in files.items()}
            during, final = (stage(folder, _manifest_bytes(one)) for one in (either, after))
            for name in staged:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                _keep_if_edited(folder / name, either[name])
            during.replace(folder / MANIFEST)  # after a kill, old and new files are both ours
            for name in sorted(staged, key=lambda name: name == "index.html"):
                staged[name].replace(folder / name)
            for name in before.keys() - after.keys():
                _remove_if_unchanged(folder, name, before[name])
            final.replace(folder / MANIFEST)
        finally:
            for leftover in folder.glob(f"{STAGED_PREFIX}*"):  # also those of a killed build
                leftover.unlink()


def _lock(folder: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(folder / _LOCK)


def _refuse_others_files(folder: Path, names: Iterable[str]) -> None:
    paths = {name: folder / name for name in names}
    for needed in {folder, *(path.parent for path in paths.values())}:
        blocker = next((place for place in (needed, *needed.parents) if place.exists()), needed)
        if not blocker.is_dir():
            raise UserError(f"{blocker} is a file, so the folder {needed} cannot be made")
    present = [name for name, path in paths.items() if os.path.lexists(path)]
    ours = _read_manifest(folder)  # read second: a first build lists its files before it writes
    for name in present:
        if name not in ours or not paths[name].is_file():
            raise UserError(
                f"{paths[name]} was not written by reportgen, so it is left alone. "
                "Move it, or choose another folder."
            )


def _keep_if_edited(path: Path, hashes: list[str]) -> None:
    """Someone's edit of our file must neither be lost nor stop a nightly build."""
    content = file_hash(path)
    if content and content not in hashes:
        write_whole(path.with_stem(f"{path.stem}.edited-{content[:8]}"), path.read_bytes())


def _remove_if_unchanged(folder: Path, name: str, hashes: list[str]) -> None:
    path = folder / name
    with suppress(OSError):
        if path.resolve().is_relative_to(folder.resolve()) and file_hash(path) in hashes:
            path.unlink()
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _read_manifest(folder: Path) -> Manifest:
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {name: list(hashes) for name, hashes in listed.items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def _manifest_bytes(manifest: Manifest) -> bytes:
    return json.dumps(manifest, indent=1, sort_keys=True).encode()
