"""Which code a result came from, found without importing any of it."""

import hashlib
import os
import platform
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import reportgen

_CORE = {"sklearn": "scikit-learn", "numpy": "numpy", "scipy": "scipy", "pandas": "pandas"}
# Released libraries, whose version names their code. Other modules can change under one version.
_RELEASED = {*_CORE, "matplotlib", "xgboost", "lightgbm", "catboost", "imblearn"}


def is_pinned(module: str) -> bool:
    package = module.partition(".")[0]
    spec = find_spec(package) if package in _RELEASED else None
    if spec is None or spec.origin is None:
        return False
    return Path(spec.origin).parent.parent.name in ("site-packages", "dist-packages")


def libraries_are_pinned() -> bool:
    return all(map(is_pinned, [*_CORE, "matplotlib"]))


def fingerprint() -> str:
    """Changes with our source, with Python, and with any installed package's version."""
    found = hashlib.sha256(f"{sys.version} {platform.machine()}".encode())
    for source in sorted(Path(reportgen.__file__).parent.rglob("*.py")):
        found.update(source.read_bytes())
    for folder in dict.fromkeys(sys.path):
        with suppress(OSError):
            names = (entry.name for entry in os.scandir(folder or "."))
            found.update(" ".join(sorted(n for n in names if n.endswith("-info"))).encode())
    return found.hexdigest()


def file_hash(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def library_versions(model_packages: Iterable[str]) -> dict[str, str]:
    """The libraries that scores depend on, as imported."""
    versions = {"python": platform.python_version(), "reportgen": reportgen.__version__}
    for package in [*_CORE, *sorted(model_packages)]:
        if version := getattr(sys.modules.get(package), "__version__", None):
            versions[_CORE.get(package, package)] = str(version)
    return versions
