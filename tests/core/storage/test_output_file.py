import pytest

from inspector.core.errors import InputError
from inspector.core.storage.output_file import reserve_output, starts_with


def write(path, kind="report", force=False, **options):
    reserve_output(path, kind, force, **options).write([b"# ours"])


def test_a_file_is_replaced_only_if_it_is_empty_or_the_same_kind_of_output_unchanged(tmp_path):
    (path := tmp_path / "out").touch()
    write(path)
    write(path)
    with pytest.raises(InputError, match="out: this file exists, and is not an earlier table"):
        write(path, "table")
    path.write_text("# ours, with my notes")
    with pytest.raises(InputError, match="this report has changed since it was written"):
        write(path, recognise=starts_with(b"# ours"))
    assert path.read_text() == "# ours, with my notes"
    write(path, force=True)
    assert path.read_text() == "# ours"


def test_an_output_from_elsewhere_is_replaced_only_if_it_is_recognised(tmp_path):
    (path := tmp_path / "out").write_text("# ours, from another machine")
    with pytest.raises(InputError, match="--force"):
        write(path, recognise=starts_with(b"<html>"))
    write(path, recognise=starts_with(b"<html>|# ours"))


def test_force_replaces_no_input_even_through_a_link_and_no_folder(tmp_path):
    (run := tmp_path / "run").write_text("mine")
    (tmp_path / "link").symlink_to(run)
    with pytest.raises(InputError, match="this is an input"):
        write(tmp_path / "link", force=True, inputs=[tmp_path / "absent", run])
    with pytest.raises(InputError, match="no regular file"):
        write(tmp_path, force=True)


def test_a_state_folder_that_cannot_be_written_does_not_stop_the_output(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("M3INSPECT_STATE_DIR", str(tmp_path / "file" / "state"))
    write(tmp_path / "out")
    assert (tmp_path / "out").read_text() == "# ours"
