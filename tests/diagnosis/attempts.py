"""Builds small attempts, and diagnoses them."""

from inspector.core.settings import Settings
from inspector.diagnosis.attempt import Knowledge
from inspector.diagnosis.engine import diagnose
from inspector.formats.native.m3bench import to_trajectory
from tests.support import record


def diagnosed(gold, model, settings=None, schemas=None, answers=None):
    """Each side is a record, or a list of its steps."""
    sides = (side if isinstance(side, dict) else record(*side) for side in (gold, model))
    return diagnose(
        *map(to_trajectory, sides), Knowledge(settings or Settings(), schemas or {}, answers or {})
    )


def outline(diagnosis):
    """Each mistake as `(kind, model_index, follows)`."""
    return [(one.kind, one.model_index, one.follows) for one in diagnosis.mistakes]


def demanding(call, **demands):
    return call | {"demands": demands}
