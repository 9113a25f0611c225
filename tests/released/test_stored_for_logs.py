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
