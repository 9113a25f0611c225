"""m3inspect: align, score and explain the trajectories of tool-using agents.

The names in `__all__` are the whole public API. Every submodule is private and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inspector.core.version import __version__ as __version__

if TYPE_CHECKING:
    from inspector.api import (
        Call,
        InputError,
        InspectorError,
        InspectorWarning,
        ServiceError,
        Step,
        Trajectory,
        assert_right,
        compare,
        diagnose,
        mismatches,
        read,
        score,
        show,
    )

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
        return getattr(import_module("inspector.api"), name)
    raise AttributeError(f"module 'inspector' has no attribute {name!r}")
