"""What a gate could not count of a run, whatever it measures. Each gate and `assert_right` fails on it."""

from collections.abc import Collection

from inspector.core.text.safe_text import counted
from inspector.formats.logs.unread_input import MAY_HIDE_CALLS
from inspector.formats.native.unread_fields import hides_evidence
from inspector.formats.run import Run, listed
from inspector.workspace.workspace import Workspace

_MOST_NAMED = 20


def unread_input(workspace: Workspace, needs_calls: bool = True) -> list[str]:
    """A sentence for each file that was read only in part, and for each rule that names nothing.

    Outcomes alone can do without the calls.
    """
    found = []
    for file in workspace.files:
        own = [one for one in file.omissions if needs_calls or MAY_HIDE_CALLS not in one]
        if own := own + _unread_fields(workspace, file) * needs_calls:
            more = f" And {counted(len(own) - 1, 'more place')}." if own[1:] else ""
            advice = " If no call is missing, check the output of `convert`." * (MAY_HIDE_CALLS in own[0])
            found.append(f"not all of {file.name} was read. {own[0]}{more}{advice}")
    if workspace.gold and needs_calls:
        found += [f"{reason} Name the gold with --gold." for reason in workspace.passed_over]
    found += workspace.rule_problems if needs_calls else []
    if not workspace.runs and workspace.gold_origin != "given":
        found.append(
            f"{workspace.require_gold().path} is the gold itself, so it would be checked against itself."
        )
    return [*dict.fromkeys(found)]


def tasks_without_attempt(workspace: Workspace, run: Run, name: str) -> list[str]:
    """A sentence for each reason why a chosen task has no attempt that counts."""
    gold, keys = workspace.gold, workspace.keys(run)
    kept = {key.id for key in keys if not run.summaries[key].is_lost}
    lost = dict.fromkeys(key.id for key in keys if key.id not in kept)
    in_gold = (own for key in keys if gold and (own := gold.key_for(key)))
    lost_gold = dict.fromkeys(key.id for key in in_gold if gold and gold.summaries[key].is_lost)
    return [
        *not_counted(name, "task", lost, "lost to the harness"),
        *not_counted(name, "task", lost_gold, "the gold is an attempt that was lost to the harness"),
    ]


def absent_from_run(
    workspace: Workspace, run: Run, name: str, option: str = "--task or --filter"
) -> list[str]:
    """A sentence on the chosen gold tasks that the run lacks, if there are any."""
    advice = f" To check a part of the gold, choose it with {option}."
    absent = not_counted(name, "gold task", workspace.absent_tasks(run), "not in the run")
    return [sentence + advice for sentence in absent]


def not_counted(run: str, noun: str, names: Collection[object], reason: str) -> list[str]:
    """One sentence, or none if there are no names."""
    if not names:
        return []
    return [f"{run}: {counted(len(names), noun)} cannot be checked ({reason}): {listed(names, _MOST_NAMED)}."]


def _unread_fields(workspace: Workspace, file: Run) -> list[str]:
    unread = ((key, sentence) for key in workspace.keys(file) for sentence in file.summaries[key].unread)
    return [f"In {key}, {sentence}." for key, sentence in unread if hides_evidence(sentence)]
