"""The files that lie beside the trajectories in an output folder of SWE-agent or mini-swe-agent."""

from pathlib import Path

from inspector.formats.fields import list_at
from inspector.formats.logs.items import SourceFile
from inspector.formats.run import name_of

_RESULTS = "results.json"
_SUMMARIES = (_RESULTS, "preds.json", "all_preds.jsonl")
_TRAJECTORIES = ("*.traj", "*.traj.json", "*/*.traj", "*/*.traj.json")


def is_companion(path: Path, folder: Path) -> bool:
    """Whether the file holds the patches or the outcomes of the trajectories beside it."""
    return path.name in _SUMMARIES and any(any(path.parent.glob(name)) for name in _TRAJECTORIES)


def outcome_of(task: str, origin: SourceFile) -> bool | None:
    """Whether SWE-bench's report on the run calls the task resolved. None if it did not evaluate it."""
    task, folder = task or name_of(origin.path), origin.path.parent
    # Newer releases give each task a folder.
    folder = folder.parent if folder.name == task else folder
    for report in origin.values_of(folder / _RESULTS, folder):
        if task in list_at(report, "resolved_ids", "resolved"):
            return True
        if any(
            task in list_at(report, name)
            for name in ("unresolved_ids", "empty_patch_ids", "generated", "no_generation")
        ):
            return False
    return None
