"""A test that reaches a real part cannot stay among the quick ones."""

import subprocess
import sys

from tests.support import ROOT

UNMARKED = """
import multiprocessing
import inspector
from tests.support import SLOPPY

def test_quick():
    assert inspector.score(SLOPPY)["encoder"] == "lexical"

def test_model():
    inspector.score(SLOPPY, encoder="all-MiniLM-L6-v2")

def test_process():
    multiprocessing.get_context("spawn").Process(target=int).start()
"""


def test_a_test_without_its_mark_fails_and_names_the_mark(tmp_path, monkeypatch):
    monkeypatch.setenv("M3INSPECT_CACHE_DIR", str(tmp_path))
    (tmp_path / "test_unmarked.py").write_text(UNMARKED)
    arguments = [sys.executable, "-m", "pytest", "-p", "tests.real_parts", "--rootdir", tmp_path, tmp_path]
    said = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True).stdout
    assert "2 failed, 1 passed" in said, said
    assert "needs @pytest.mark.encoder." in said and "needs @pytest.mark.process." in said
