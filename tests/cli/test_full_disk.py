"""A full disk is an error that says so, wherever it is met."""

import errno
import os
import resource
import subprocess
from functools import partial

import pytest

from tests.support import call, command, m3inspect, m3process, pair, record
from tests.tui.driver import driven


@pytest.fixture
def run(tmp_path):
    return pair(tmp_path, record(call(city="Oslo")), record(call(city="Bern")))


def full(*_, **__):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", [["diagnose"], ["diagnose", "--json"], ["convert"]])
def test_standard_output_on_a_full_disk(run, arguments):
    with open("/dev/full", "w") as device:  # noqa: PTH123
        done = subprocess.run(command(*arguments, run), stdout=device, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("no space left on device. Free some space, and try again.\n")


def test_a_scratch_copy_that_does_not_fit():
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (500, 500))
    # Under the limit, Python would leave cut-off bytecode behind.
    done = m3process("demo", code=2, env={"PYTHONDONTWRITEBYTECODE": "1"}, preexec_fn=limit)
    assert "file too large. Free some space" in done.stderr


def test_a_full_disk_among_concurrent_jobs(run, monkeypatch):
    def in_a_group(*_, **__):
        raise ExceptionGroup("jobs", [OSError(errno.EDQUOT, os.strerror(errno.EDQUOT), "out/a.png")])

    monkeypatch.setattr("inspector.workspace.workspace.Workspace.diagnose_all", in_a_group)
    assert "error: cannot write out/a.png: dis" in m3inspect("diagnose", run, code=2).stderr


async def test_the_app_calls_a_full_disk_no_bug(run, monkeypatch):
    monkeypatch.setattr("inspector.tui.scoring.keys.ScoringKeys.action_matrix", full)
    async with driven(run, encoder="lexical") as app:
        await app.press("m")
        await app.see("Cannot write the output")
