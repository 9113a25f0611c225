"""What `show` prints grows in step with the number of calls."""

import pytest

from tests.support import call, m3inspect, m3json, pair, record


def run_of(folder, calls):
    """All calls are of one tool, and the model's last one is wrong."""
    (folder := folder / str(calls)).mkdir()
    gold = [call(city=f"town {n}") for n in range(calls)]
    return pair(folder, record(*gold), record(*gold[:-1], call(city="Bern")))


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_three_times_the_calls_give_at_most_three_times_the_output(tmp_path, form):
    def size(calls):
        page = tmp_path / f"{calls}.html"
        options = {"text": [], "json": ["--json"], "html": ["--html", page]}[form]
        printed = m3inspect("show", run_of(tmp_path, calls), "--encoder", "lexical", *options).stdout
        return len(page.read_text() if form == "html" else printed)

    assert size(360) < 3.2 * size(120)


def test_a_large_matrix_is_said_to_be_left_out_and_a_small_one_is_printed(tmp_path):
    small, large = (run_of(tmp_path, calls) for calls in (3, 101))
    assert ", mean 1.0" in m3inspect("show", small, "--encoder", "lexical").stdout
    assert "The matrix is left out above 40 calls" in m3inspect("show", large, "--encoder", "lexical").stdout
    [few], [many] = (m3json("show", run, "--encoder", "lexical")["buckets"] for run in (small, large))
    assert [len(row) for row in few["similarities"]] == [3, 3, 3] and many["similarities"] is None
