"""Measures how well the flags predict failure on real runs that have neither gold nor outcomes.

python -m tests.diagnosis.flag_figures
"""

import json
import tempfile
from pathlib import Path

from inspector.diagnosis.results import FLAG_WEIGHTS
from inspector.workspace.workspace import Workspace
from tests.diagnosis.bar import DATA, ROWS, Measured

SETS = ("tau-bench airline", "tau2 airline", "tau-bench retail", "BFCL multi-turn, native")
_KEPT = ("id", "question", "steps", "final_reply", "turns")


def measure(name, data=DATA):
    """The runs of one set are trials of its tasks, in one bare log."""
    row, passed = next(row for row in ROWS if row.name == name), []
    with tempfile.TemporaryDirectory() as stripped, tempfile.TemporaryDirectory() as folder:
        with (log := Path(folder) / "log.jsonl").open("w") as file:
            for number, source in enumerate(sorted(data.glob(row.pattern))):
                path, outcomes = row.strip(source, Path(stripped))
                run = Workspace.open([path]).runs[0]
                for key in run.summaries:
                    record = {name: value for name, value in run.record(key).items() if name in _KEPT}
                    print(json.dumps(record | {"trial": f"{number}.{key.trial}"}), file=file)
                    passed.append(outcomes[key])
        workspace = Workspace.open([log])
        found = workspace.diagnose_all(workspace.runs[0])
    assert all(one.passed is None and one.diagnosis.status is None for one in found)
    return [Measured(str(one.key), one.diagnosis, ok) for one, ok in zip(found, passed, strict=True)]


def shares(measured):
    """Of the flagged attempts, the share that failed; and of the failures, the share that is flagged."""
    flagged = [one for one in measured if one.diagnosis.flags]
    hits = sum(not one.passed for one in flagged)
    return hits / max(1, len(flagged)), hits / sum(not one.passed for one in measured)


def main():
    sets = {name: measure(name) for name in (*SETS, "tau2 telecom")}
    sets["Pooled, without telecom"] = pooled = [one for name in SETS for one in sets[name]]
    for name, measured in sets.items():
        failed, flagged = (
            sum(not one.passed for one in measured),
            sum(bool(one.diagnosis.flags) for one in measured),
        )
        print(
            f"{name}: {len(measured)} attempts, {failed} failed, {flagged} flagged;",
            "{:.3f} {:.3f}".format(*shares(measured)),
        )
    for kind in FLAG_WEIGHTS:
        some = [one for one in pooled if any(flag.kind == kind for flag in one.diagnosis.flags)]
        print(f"{kind}: {sum(not one.passed for one in some)} of {len(some)} failed")


if __name__ == "__main__":
    main()
