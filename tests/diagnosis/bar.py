"""Measures how often the diagnosis is true, and how often it decides, on real runs and labelled cases.

Each run is diagnosed in a copy that has no outcomes, no settings and no answers.

    python -m tests.diagnosis.bar                     every row, with its false statuses
    python -m tests.diagnosis.bar airline traps -u    the rows with these words, and their unsure too
"""

import argparse
import gzip
import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis
from inspector.workspace.workspace import Workspace

DATA = Path(__file__).parents[3] / "shared" / "data"
_OUTCOME_KEYS = {"reward", "reward_info", "termination_reason"}


class Measured(NamedTuple):
    """An attempt's diagnosis, and whether the attempt really passed."""

    name: str
    diagnosis: Diagnosis
    passed: bool

    @property
    def is_false(self):
        return self.diagnosis.agrees_with(not self.passed)


class Row(NamedTuple):
    """Some files, and their floors: on the shares that are true, or on the false `right` and `wrong`."""

    name: str
    pattern: str
    strip: Callable
    attempts: int
    decided: float
    right_is_true: float = 0
    wrong_is_true: float = 0
    most_false: tuple[int, int] | None = None


def _lines(path):
    data = path.read_bytes()
    return [*map(json.loads, (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines())]


def _tau(source, folder):
    text = gzip.decompress(source.read_bytes())
    raw = json.loads(text)
    outcomes = {
        Key(str(one["task_id"]), one["trial"]): one.get("reward", one.get("reward_info", {}).get("reward"))
        == 1
        for one in (raw if isinstance(raw, list) else raw["simulations"])
    }
    stripped = json.loads(text, object_hook=lambda one: {k: one[k] for k in one if k not in _OUTCOME_KEYS})
    (folder / source.stem).write_text(json.dumps(stripped))
    return folder / source.stem, outcomes


def _bfcl(source, folder):
    """Copies BFCL's whole layout but for its scores."""
    root = next(parent for parent in source.parents if parent.name == "result").parent
    for part in (path for path in root.rglob("*.json*") if path.relative_to(root).parts[0] != "score"):
        (folder / part.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(part, folder / part.relative_to(root))
    scores = root / "score" / source.relative_to(root / "result")
    failures = _lines(scores.with_name(scores.name.replace("_result.json.gz", "_score.json")))[1:]
    failed = {line["id"] for line in failures}
    outcomes = {Key(one["id"]): failed.isdisjoint([n, one["id"]]) for n, one in enumerate(_lines(source), 1)}
    return folder / source.relative_to(root), outcomes


def _native(source, folder):
    records = _lines(source)
    outcomes = {Key(one["id"], one.get("trial")): one.pop("passed", None) for one in records}
    if (labels := source.with_name("expected.json")).exists():
        outcomes = {
            Key(task): one["status"] == "right" for task, one in json.loads(labels.read_text()).items()
        }
    (folder / "run.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in records))
    shutil.copyfile(source.with_name("gold.jsonl"), folder / "gold.jsonl")
    return folder / "run.jsonl", outcomes


ROWS = (
    Row("tau-bench airline", "runs/tau-bench/*.json.gz", _tau, 200, 0.95, 0.98, 0.98),
    Row("tau2 airline", "runs/tau2/*_airline.json.gz", _tau, 214, 0.95, 0.98, 0.98),
    Row("BFCL single-turn", "runs/bfcl/result/*", _bfcl, 1000, 0.95, 0.98, 0.98),
    Row("tau-bench retail", "runs/agentrx/retail.json.gz", _tau, 102, 0.93, 0.98, 0.87),
    Row("BFCL multi-turn", "runs/bfcl-multi-turn/result/*/*", _bfcl, 400, 0.85, 0.98, 0.97),
    Row("BFCL multi-turn, native", "runs/bfcl-multi-turn/native/run.*", _native, 400, 0.85, 0.98, 0.97),
    Row("BFCL memory", "runs/bfcl-memory/run.*", _native, 930, 0.45, 0.95, 0.95),
    Row("tau2 telecom", "runs/tau2/*_telecom.json.gz", _tau, 40, 0, most_false=(0, 0)),
    Row("traps", "cases/traps/run.jsonl", _native, 144, 0.45, most_false=(0, 0)),
    Row("everyday", "cases/everyday/run.jsonl", _native, 76, 0.55, most_false=(1, 2)),
)


def measure(row, data=DATA):
    """Every attempt of the row."""
    measured, sources = [], sorted(data.glob(row.pattern))
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            path, outcomes = row.strip(source, Path(folder))
            workspace = Workspace.open([path])
            label = (
                source.parent.name if source.parents[1].name == "result" else source.name.split(".json")[0]
            )
            for key, diagnosis, recorded in (one[:3] for one in workspace.diagnose_all(workspace.runs[0])):
                assert recorded is None
                name = f"{label} {key}" if len(sources) > 1 else str(key)
                measured.append(Measured(name, diagnosis, outcomes[key]))
    return measured


def _count(measured, status, only_false=False):
    return sum(one.diagnosis.status == status and (one.is_false or not only_false) for one in measured)


def _true_share(measured, status):
    return 1 - _count(measured, status, only_false=True) / max(1, _count(measured, status))


def shortfalls(row, measured):
    """The floors that the row misses."""
    most_right, most_wrong = row.most_false or (len(measured), len(measured))
    held = {
        f"{row.attempts} attempts": len(measured) == row.attempts,
        f"right is true in {row.right_is_true}": _true_share(measured, "right") >= row.right_is_true,
        f"wrong is true in {row.wrong_is_true}": _true_share(measured, "wrong") >= row.wrong_is_true,
        f"at most {most_right} false right": _count(measured, "right", only_false=True) <= most_right,
        f"at most {most_wrong} false wrong": _count(measured, "wrong", only_false=True) <= most_wrong,
        f"decided {row.decided}": 1 - _count(measured, "unsure") / len(measured) >= row.decided,
    }
    return [floor for floor, holds in held.items() if not holds]


def figures(row, measured):
    count = partial(_count, measured)
    shares = (
        f"{status} is true {_true_share(measured, status):.3f} "
        f"({count(status, True)} false of {count(status)})"
        for status in ("right", "wrong")
    )
    decided = f"decided {1 - count('unsure') / len(measured):.3f} ({count('unsure')} unsure)"
    return f"{row.name}: {', '.join(shares)}, {decided}"


def described(one):
    first = one.diagnosis.first
    why = f"{first.kind}: {first.message[:220]}" if first else ""
    return f"  {one.diagnosis.status}, {'passed' if one.passed else 'failed'}  {one.name}  {why}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", help="words of the names of rows")
    parser.add_argument("-u", "--unsure", action="store_true", help="list the unsure attempts too")
    parser.add_argument("-n", "--most", type=int, default=25, help="the most attempts to list of each sort")
    options = parser.parse_args()
    for row in ROWS:
        if options.rows and not any(word.lower() in row.name.lower() for word in options.rows):
            continue
        measured = measure(row)
        missed = shortfalls(row, measured)
        print(figures(row, measured), f"MISSES {'; '.join(missed)}" if missed else "holds", flush=True)
        for status in ("right", "wrong", "unsure"):
            some = [one for one in measured if one.diagnosis.status == status]
            listed = [one for one in some if one.is_false or (status == "unsure" and options.unsure)]
            for one in listed[: options.most]:
                print(described(one))


if __name__ == "__main__":
    main()
