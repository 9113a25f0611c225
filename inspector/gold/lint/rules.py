"""The table of lint rules. A new rule is one function and one row here."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold.lint import flow_rules, name_rules, record_rules, set_rules
from inspector.gold.lint.consensus import models_disagree
from inspector.gold.lint.finding import LintFinding, Severity
from inspector.gold.lint.linted_record import LintedRecord


class RecordRule(NamedTuple):
    """A rule that looks at one record."""

    name: str
    severity: Severity
    check: Callable[[LintedRecord], Iterable[LintFinding]]
    is_fallback: bool = False
    """Whether it stays silent on a value that a rule above it has reported."""


class SetRule(NamedTuple):
    """A rule that compares records. `check` gets what `note` kept of each, so that none is read twice."""

    name: str
    severity: Severity
    note: Callable[[LintedRecord], Any]
    check: Callable[[Run, Mapping[Key, Any]], Iterable[LintFinding]]
    is_fallback: bool = False


def _nothing(task: LintedRecord) -> None:
    return None


FORM_RULES = (
    RecordRule("missing-arguments", "error", record_rules.missing_arguments),
    RecordRule("failed-call", "error", record_rules.failed_call),
    RecordRule("secret", "error", record_rules.secret),
    RecordRule("schema", "error", record_rules.schema),
    RecordRule("repeated-call", "warning", record_rules.repeated_call),
    RecordRule("step-numbering", "warning", record_rules.step_numbering),
    RecordRule("stale-counter", "warning", record_rules.stale_counter),
    RecordRule("empty-step", "warning", record_rules.empty_step),
)
"""These also check a record that a later one with the same id hides."""

TABLE: tuple[RecordRule | SetRule, ...] = (
    SetRule("unreadable-record", "error", _nothing, set_rules.unreadable_record),
    SetRule("duplicate-id", "error", _nothing, set_rules.duplicate_id),
    *FORM_RULES,
    RecordRule("stale-value", "error", flow_rules.stale_value),
    SetRule("foreign-image", "error", set_rules.note_images_read, set_rules.foreign_image, is_fallback=True),
    RecordRule("dangling-resource", "error", flow_rules.dangling_resource, is_fallback=True),
    RecordRule("same-step-dependency", "warning", flow_rules.same_step_dependency),
    RecordRule("run-counter", "warning", flow_rules.run_counter),
    RecordRule("unknown-input", "error", flow_rules.unknown_input, is_fallback=True),
    RecordRule("unknown-handle", "error", name_rules.unknown_handle, is_fallback=True),
    RecordRule("id-from-nowhere", "warning", name_rules.id_from_nowhere, is_fallback=True),
    RecordRule("ignored-instruction", "warning", name_rules.ignored_instruction, is_fallback=True),
    SetRule("shared-reply", "warning", set_rules.note_reply, set_rules.shared_reply),
    SetRule("same-task", "warning", set_rules.note_task, set_rules.same_task),
    SetRule("missing-image", "warning", set_rules.note_missing_images, set_rules.missing_image),
    RecordRule("models-disagree", "warning", models_disagree),
)

RULES = {rule.name: rule for rule in TABLE}
