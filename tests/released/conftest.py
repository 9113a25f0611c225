import pytest

from tests.released.scripted import copy_stored, scripted_model


@pytest.fixture
def endpoint(scripted):
    return scripted(scripted_model)


@pytest.fixture
def enter(tmp_path, endpoint, monkeypatch):
    """Makes a scratch copy of a folder of stored files the current folder."""

    def enter(name):
        monkeypatch.chdir(folder := copy_stored(name, tmp_path / name, endpoint.url))
        monkeypatch.setenv("M3INSPECT_STATE_DIR", str(tmp_path / "state"))
        monkeypatch.setenv("SCRIPTED_KEY", "none")
        return folder

    return enter


@pytest.fixture
def stored(enter):
    return enter("stored")
