"""`--filter` chooses the tasks that the app would list."""

import pytest

import inspector
from tests.support import call, m3inspect, m3json, record, write
from tests.tui.driver import driven

LEXICAL = ("--encoder", "lexical")


def task(id, city, **fields):
    type = "travel" if id in "abd" else "shop"
    return record(call(f"srv/book_{type}", city=city), id=id, type=type, **fields)


@pytest.fixture
def run(tmp_path):
    """a and c are right, b is wrong, and the run lacks d."""
    write(tmp_path / "gold.jsonl", *(task(id, "Oslo") for id in "abcd"))
    said = task("c", "Oslo", question="Is it as far as New York?")
    return write(tmp_path / "run.jsonl", task("a", "Oslo"), task("b", "Kuala Lumpur in Malaysia"), said)


def ids(found):
    return "".join(attempt["id"] for attempt in found.get("attempts") or found["per_id"])


async def test_a_command_chooses_what_the_app_lists(run):
    m3inspect("review", run.with_name("gold.jsonl"), "--task", "a", "--verdict", "verified")
    expected = {"is:wrong": "b", "type:trav -is:wrong": "a", "tool:shop": "c", '"new york"': "c"}
    expected |= {"recall<0.5": "b", "is:unmatched": "b", "is:verified": "a", "is:unreviewed": "bc"}
    async with driven(run, encoder="lexical") as app:
        for query, tasks in expected.items():
            await app.tap("/", *query)
            await app.settled()
            assert "".join(key.id for key in app.state.keys) == tasks
            await app.press("escape")
    for query, tasks in expected.items():
        assert ids(m3json("score", run, *LEXICAL, "--filter", query)) == tasks


def test_each_command_and_function_takes_it(run):
    assert ids(m3json("diagnose", run, "--filter", "is:right")) == "ac"
    assert m3json("show", run, *LEXICAL, "--filter", "is:wrong")["id"] == "b"
    assert {one["id"] for one in m3json("show", run, "--find", "oslo", "--filter", "type:shop")} == {"c"}
    [whole], [part] = (
        m3json("compare", run, *LEXICAL, *more)["runs"] for more in ([], ["--filter", "is:right"])
    )
    assert (whole["metrics"]["recall"], part["metrics"]["recall"]) == (pytest.approx(2 / 3, abs=1e-3), 1)
    options = {"filter": "type:shop", "encoder": "lexical"}
    assert ids(inspector.diagnose(run, filter="type:shop")) == "c"
    assert ids(inspector.score(run, **options)) == "c"
    assert inspector.compare(run, **options)["runs"][0]["metrics"]["recall"] == 1
    assert inspector.show(run, **options)["id"] == "c"


@pytest.mark.parametrize("command", [["diagnose"], ["score", *LEXICAL], ["compare", *LEXICAL]])
def test_a_gate_counts_the_chosen_part_of_the_gold_and_all_of_it(run, command):
    gate = (*command, run, "--fail-under", "right=0.5")
    m3inspect(*gate, "--filter", "type:shop")
    assert "(not in the run): d" in m3inspect(*gate, "--filter", "type:travel", code=1).stderr


def test_a_task_is_chosen_with_all_of_its_trials_and_show_takes_the_one_that_matches(run):
    write(run, task("a", "Oslo", trial=1), task("a", "Bern", trial=2), task("b", "Oslo", trial=1))
    assert ids(m3json("diagnose", run, "--filter", "is:wrong")) == "aa"
    assert m3json("show", run, *LEXICAL, "--filter", "is:wrong")["trial"] == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--filter", "type:none"], "no attempt matches the filter `type:none`"),
        (["--filter", "is:wrong", "--task", "a"], "no attempt matches"),
        (["--filter", "is:perfect"], "is: takes right, "),
    ],
)
def test_a_filter_that_chooses_nothing_is_an_error(run, options, words):
    for command in ("diagnose", "show"):
        assert words in m3inspect(command, run, *options, code=2).stderr
