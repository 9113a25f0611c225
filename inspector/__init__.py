"""m3inspect: align, score and explain the trajectories of tool-using agents.

The names in `__all__` are the whole public API. Every submodule is private and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inspector.core.version import __version__ as __version__

if TYPE_CHECKING:
    from inspector.api.assertions import assert_right
    from inspector.api.functions import compare, diagnose, mismatches, read, score, show
    from inspector.core.errors import InputError, InspectorError, InspectorWarning, ServiceError
    from inspector.core.trajectory import Call, Step, Trajectory

__all__ = [
    "Call",
    "InputError",
    "InspectorError",
    "InspectorWarning",
    "ServiceError",
    "Step",
    "Trajectory",
    "assert_right",
    "compare",
    "diagnose",
    "mismatches",
    "read",
    "score",
    "show",
]

# Python binds a subpackage's name here when it first imports it, which would hide the function `compare`.
import_module("inspector.compare")
del globals()["compare"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command imports only what it needs.
    if name in __all__:
        for home in ("core.errors", "core.trajectory", "api.functions", "api.assertions"):
            if found := getattr(import_module(f"inspector.{home}"), name, None):
                return found
    raise AttributeError(f"module 'inspector' has no attribute {name!r}")
