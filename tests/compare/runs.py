"""Runs of trials with given verdicts."""

from tests.support import call, record, write


def trials_run(path, **tasks):
    """Each task's trials are letters: P passed, F failed, L was lost."""
    return write(
        path,
        *(_trial(task, n, letter) for task, letters in tasks.items() for n, letter in enumerate(letters, 1)),
    )


def _trial(task, number, letter):
    if letter == "L":
        return record(id=task, trial=number, harness_error="the setup failed")
    return record(
        call("s/look", "seen"),
        call("s/write", "written", text="right" if letter == "P" else "wrong"),
        id=task,
        trial=number,
        passed=letter == "P",
        verification={"output": f"checked {letter}"},
        changes=[{"path": "notes.txt", "kind": "changed", "diff": "-old line\n+new line"}],
    )
