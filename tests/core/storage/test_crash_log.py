import os
import subprocess
import sys
from pathlib import Path

from inspector.core.storage.crash_log import report_crash
from tests.support import SLOPPY

SHAPED, OWN = "sk-" + "a1B2" * 8, "plain7value9here"


def with_broken_encoder(*arguments):
    """Runs a command where the tokenizer library fails in a way that nobody foresaw."""
    script = (
        "import os, tokenizers; from inspector.cli.main import main\n"
        "class Tokenizer:\n"
        "    def from_file(path): return Tokenizer()\n"
        "    def __getattr__(self, name): raise AttributeError(f'no {name} for {os.environ[\"MY_KEY\"]}')\n"
        "tokenizers.Tokenizer = Tokenizer; main()"
    )
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"MY_KEY": OWN})


def test_an_unexpected_exception_gives_one_line_and_a_log_without_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("M3INSPECT_CACHE_DIR", str(tmp_path))
    done = with_broken_encoder("score", SLOPPY, "--gold", SLOPPY.parents[1] / "tasks/gold.jsonl")
    [line] = done.stderr.splitlines()
    assert done.returncode == 70 and "AttributeError: no no_padding for REDACTED" in line
    log = Path(line.rpartition(" are in ")[2])
    assert "Traceback" in log.read_text() and "minilm.py" in log.read_text() and OWN not in log.read_text()
    assert log.stat().st_mode & 0o077 == 0


def test_old_logs_go_and_a_state_folder_that_cannot_be_written_still_gives_a_log(tmp_path, monkeypatch):
    monkeypatch.setenv("M3INSPECT_STATE_DIR", str(tmp_path))
    for _ in range(25):
        message = report_crash(ExceptionGroup("tasks", [ValueError(f"bad {SHAPED}\x1b[2J\nmore")]))
    assert "(ValueError: bad REDACTED␛[2J)" in message and len(list(tmp_path.glob("logs/*"))) == 20
    (tmp_path / "file").touch()
    monkeypatch.setenv("M3INSPECT_STATE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert "KeyError" in Path(report_crash(KeyError()).rpartition(" are in ")[2]).read_text()
