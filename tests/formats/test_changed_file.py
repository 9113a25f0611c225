import pytest

from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.formats.files import source
from inspector.formats.opening import open_run
from tests.support import call, record, write


def opened_and_then_changed(folder):
    # The second record is long, so that the first has left the read buffer.
    path = write(folder / "run.jsonl", record(call("old"), id="a"), record(call("x" * 300_000), id="b"))
    run = open_run(path)
    path.write_bytes(path.read_bytes().replace(b"old", b"new"))
    return run


def test_a_small_file_is_read_as_it_was_when_opened(tmp_path):
    assert opened_and_then_changed(tmp_path).trajectory(Key("a")).calls[0].name == "old"


def test_a_record_that_changed_in_a_large_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_HELD_BYTES", 100)
    with pytest.raises(InputError, match=r"run\.jsonl:1: the file changed while it was open"):
        opened_and_then_changed(tmp_path).trajectory(Key("a"))
