"""Whatever happens to a file, it loads or gets a clear error."""

import pytest

from tests.formats.mutations import FOLDERS, OWN, real_files, trial

pytestmark = pytest.mark.search


@pytest.mark.parametrize("name", [*OWN, *FOLDERS])
def test_a_damaged_file_loads_or_is_refused_clearly(tmp_path, name):
    outcomes = [trial((OWN | FOLDERS)[name], seed, tmp_path) for seed in range(60)]
    assert any(outcomes)


def test_a_damaged_real_file_loads_or_is_refused_clearly(tmp_path, real_logs):
    outcomes = {
        trial(path.read_bytes(), seed, tmp_path) for path in real_files(real_logs) for seed in range(6)
    }
    assert outcomes == {True, False}
