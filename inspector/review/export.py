"""Chooses the records that a review lets out, and says what is still open about them."""

from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.text.credentials import without_own_keys
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.formats.run import listed
from inspector.review.team_review import TeamReview


def verified_keys(review: TeamReview) -> list[Key]:
    """The tasks settled as verified, and the verified tasks that nobody flags or rejects."""
    return [key for key in review.file.summaries if review.counted(key).outcome == "verified"]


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
