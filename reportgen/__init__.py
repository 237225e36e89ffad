"""Which classifier should we use, how does it decide, and has it changed since yesterday?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reportgen.api import accept, build, check, compare
    from reportgen.boundary import decision_map, plot_boundary
    from reportgen.errors import UserError
    from reportgen.report import Report

__version__ = "0.1.0"
__all__ = [
    "Report",
    "UserError",
    "accept",
    "build",
    "check",
    "compare",
    "decision_map",
    "plot_boundary",
]

# Loaded on first use, so that importing the package pulls in no heavy library.
_MODULE_OF = {
    "Report": "report",
    "UserError": "errors",
    "accept": "api",
    "build": "api",
    "check": "api",
    "compare": "api",
    "decision_map": "boundary",
    "plot_boundary": "boundary",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    return getattr(import_module(f"reportgen.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
