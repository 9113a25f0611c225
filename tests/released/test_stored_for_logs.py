"""Verdicts and judge answers that release 0.1.0 stored for other tools' logs still count.

The readers have since learned turns, times, demands and the check's output.
"""

from pathlib import Path

import pytest

from tests.released.scripted import HERE
from tests.support import m3json


@pytest.fixture
def logs(enter):
    enter("logs")


@pytest.mark.parametrize("name", sorted(path.name for path in HERE.glob("logs/*.json")))
def test_nothing_is_stale_or_asked_again(logs, endpoint, name):
    report = m3json("review", name)
    assert (report["verified"], report["stale"]) == (1, 0)
    [task] = m3json("judge", name, "--yes", "--config", "m3inspect.toml")["pre_id"].values()
    assert (task["final"], endpoint.requests) == (0.8, [])


def test_a_change_to_the_log_still_makes_its_verdict_stale(logs):
    log = Path("tau.json")
    log.write_text(log.read_text().replace("The first.", "The second."))
    assert m3json("review", log)["stale"] == 1


@pytest.mark.parametrize(
    ("folder", "task", "state"), [("harbor", "cafe", "stale"), ("inspect", "7", "verified")]
)
def test_what_was_stored_under_a_former_id_is_found(enter, endpoint, folder, task, state):
    """Release 0.2.0 named a Harbor trial after its session, and a retried sample after its file.

    The trial now has an outcome, which its annotator did not see.
    """
    enter("jobs")
    assert m3json("review", folder)[state] == 1
    [(name, judged)] = m3json("judge", folder, "--yes", "--config", "m3inspect.toml")["pre_id"].items()
    assert (name.startswith(task), judged["final"], endpoint.requests) == (True, 0.8, [])
