"""The public functions and classes, which `inspector` hands out."""

from inspector.api.assertions import assert_right
from inspector.api.commands import compare, diagnose, mismatches, read, score, show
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
