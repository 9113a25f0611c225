"""Chooses the records that a review lets out, and says what is still open about them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.jsontext import compact
from inspector.core.text.credentials import without_own_keys
from inspector.core.text.safe_text import counted
from inspector.core.text.secret_rules import secrets_in
from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.formats.run import listed
from inspector.gold.edits.change import written_record
from inspector.gold.lint.finding import LintFinding
from inspector.review.team_review import TeamReview

_MOST_NAMED = 50


def verified_keys(review: TeamReview) -> list[Key]:
    """The tasks settled as verified, and the verified tasks that nobody flags or rejects."""
    return [key for key in review.file.summaries if review.counted(key).outcome == "verified"]


def verified_records(review: TeamReview) -> Iterator[tuple[Key, dict[str, Any]]]:
    """With their exact values, since attempts will be checked against them."""
    return ((key, without_own_keys(written_record(review.file, key))) for key in verified_keys(review))


def export_warnings(review: TeamReview, findings: Mapping[Key | None, Sequence[LintFinding]]) -> list[str]:
    """Names the verified tasks that hold a key, and those with lint errors. For before the export."""
    with_key, with_own_key, with_errors = [], [], []
    for key in verified_keys(review):
        record = review.file.record(key)
        if (exported := without_own_keys(record)) is not record and compact(exported) != compact(record):
            with_own_key.append(key)
        if any(secret.evidence != "guess" for _, secret in secrets_in(exported)):
            with_key.append(key)
        if any(one.severity == "error" and one.rule != "secret" for one in findings.get(key, ())):
            with_errors.append(key)
    said = {
        "A key or token is exported as it is in {}. `lint --rule secret` shows where.": with_key,
        "One of your own keys becomes REDACTED in {}.": with_own_key,
        "Lint finds errors in {}. `lint` lists them.": with_errors,
    }
    return [words.format(listed(keys, _MOST_NAMED)) for words, keys in said.items() if keys]


def is_earlier_export(review: TeamReview, path: Path) -> bool:
    """Whether the file holds only records that an export would write again now."""
    try:
        earlier = open_run(path, strict=True)
    except InputError:
        return False
    verified = set(verified_keys(review))
    for entry in earlier.entries:
        key, record = entry.summary.key, earlier.parse(entry)
        if key not in verified or record != {"id": key.id} | without_own_keys(review.file.record(key)):
            return False
    return True


def export_summary(review: TeamReview, target: Path) -> str:
    keys = verified_keys(review)
    summary = f"Wrote {counted(len(keys), 'verified record')} to {target}."
    unsettled = {key: task for key in keys if not (task := review.counted(key)).settlement}
    waiting = [
        key for key, task in unsettled.items() if {*task.assigned, *task.second_look} - {*task.current}
    ]
    if waiting:
        summary += f" Another verdict is still to come on {len(waiting):,} of them: {listed(waiting)}."
    return summary
