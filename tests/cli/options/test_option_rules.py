"""No option is silently ignored: it is refused, or a warning says that it has no effect."""

import shlex

import pytest

from tests.support import call, m3inspect, pair, record

REFUSED = {
    "judge run.jsonl --reason why": "--reason needs --override",
    "judge run.jsonl --task t --override completion 1 --reason why --dry-run": "--override and --dry-run",
    "attribute run.jsonl --task t --as logical --model m": "--as and --model cannot be combined",
    "lessons --export out --stream visual": "--stream and --export cannot be combined",
    "lessons --export out --deleted": "--deleted and --export cannot be combined",
    "lessons word --show L1": "a search and --show cannot be combined",
    "lessons --edit L1": "--edit needs --guideline",
    "review gold.jsonl --force": "--force needs --export",
    "review gold.jsonl --run run.jsonl --task t --pin 1 1 --forbid 1 1": "--pin and --forbid cannot be",
    "compare run.jsonl --force": "--force needs --html, --markdown, --junit, --csv or --trials-csv",
    "score run.jsonl --force": "--force needs --output-dir",
    "lessons --force": "--force needs --export or --map",
}
WARNED = {
    "judge run.jsonl --prompts --annotator a": [
        "--annotator has no effect without --override",
        "--prompts has no effect without --task",
    ],
    "run.jsonl --task t --blind": ["--task and --blind have no effect without a terminal"],
    "doctor --encoder lexical --gold gold.jsonl": [
        "--gold has no effect without a run",
    ],
    "attribute run.jsonl --annotator a": ["--annotator has no effect without --as"],
    "show run.jsonl --task u --task t --results --json": [
        "--task is given 2 times, and only the last counts",
        "--results has no effect with --json",
    ],
    "compare run.jsonl --task t --heat-map --media .": [
        "--heat-map has no effect with --task",
        "--media has no effect without --html",
    ],
    "review gold.jsonl --task t --json": ["--task has no effect with --json, which reports on every task"],
    "lessons --top 2 --media .": [
        "--top has no effect without --for",
        "--media has no effect without --for or --import",
    ],
    "judge run.jsonl --task t --task t --prompts --yes --yes": [],
}


@pytest.fixture
def folder(tmp_path):
    return pair(tmp_path, record(call()), record(call())).parent


@pytest.mark.parametrize("line", REFUSED)
def test_options_that_contradict_are_refused_before_anything_is_written(folder, line):
    assert REFUSED[line] in m3inspect(*shlex.split(line), cwd=folder, code=2).stderr
    assert sorted(path.name for path in folder.iterdir()) == ["gold.jsonl", "run.jsonl"]


@pytest.mark.parametrize("line", WARNED)
def test_an_option_without_effect_is_named_in_a_warning(folder, line):
    lines = m3inspect(*shlex.split(line), cwd=folder).stderr.splitlines()
    assert [one for one in lines if one.startswith("warning: --")] == [f"warning: {w}." for w in WARNED[line]]
