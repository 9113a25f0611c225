"""Test cases in CSV and YAML, as people type them and as their programs save them."""

import csv
import io
import re

import pytest

import inspector
from inspector.core.errors import InputError
from tests.support import ROOT, call, m3json, record, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HEADER = ["id", "question", "expected_calls", "answer"]
ROWS = [
    ["1.10", "Is it warm in Zürich?", 'weather(city="Zürich, CH", days=2); log', "No, 4.50"],
    ["2", "Hi", "none", "3.50"],
]
EXPECTED = [
    (
        "1.10",
        "Is it warm in Zürich?",
        [[("weather", {"city": "Zürich, CH", "days": 2})], [("log", {})]],
        "No, 4.50",
    ),
    ("2", "Hi", [], "3.50"),
]
YAML = """\
- id: 1.10
  question: Is it warm in Zürich?
  expected_calls:
    - name: weather
      arguments: {city: "Zürich, CH", days: 2}
    - log
  answer: No, 4.50
- {id: 2, question: Hi, expected_calls: [], answer: 3.50}
"""
NESTED = """\
suite: weather
base: &base {days: 2}
tests:
  1.10:
    Input: Is it warm in Zürich?
    Expected:
      Tools: [{weather: {<<: *base, city: "Zürich, CH"}}, log]
      Answer: No, 4.50
  2: {Input: Hi, Expected: {Tools: none, Answer: 3.50}}
"""


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(text, name="cases.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return inspector.read(tmp_path / name, strict=True)

    return read


def steps_of(case):
    return [[(one.name, one.arguments) for one in step.calls] for step in case.steps]


SAVED = {
    "plain.csv": table([HEADER, *ROWS]),
    "semicolons.CSV": "sep=;\n" + table([HEADER, *ROWS], delimiter=";", lineterminator="\r"),
    "tabs.tsv": table([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "title.csv": table(
        [["Questions; answers", "", "", ""], [""] * 4, HEADER, [], ROWS[0], [""] * 4, HEADER, ROWS[1]]
    ),
    "names.csv": "\ufeff"
    + table(
        [
            ["", " Test ID", "PROMPT", "Expected Tools", "expectedOutput", ""],
            *(["", *row, ""] for row in ROWS),
        ]
    ),
    "a row a call.csv": table(
        [
            ["ID", "Question", "Tool", "Arguments", "Answer"],
            [*ROWS[0][:2], "weather", '{"city": "Zürich, CH", "days": 2}', ROWS[0][3]],
            ["", "", "log", "", ""],
            ["2", "Hi", "-", "", "3.50"],
        ]
    ),
    "list.yaml": YAML,
    "windows.yml": "\ufeff# Our cases\r\n---\r\n" + YAML.replace("\n", "\r\n"),
    "nested.yaml": NESTED,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", SAVED)
def test_the_cases_read_the_same_however_they_were_saved(read, name, encoding):
    cases = read(SAVED[name].lstrip("\ufeff") if encoding == "utf-16" else SAVED[name], name, encoding)
    assert [(one.id, one.question, steps_of(one), one.final_reply) for one in cases] == EXPECTED
    assert [one.demands.unchecked for one in cases[0].calls] == [(), ("/*",)]
    assert [one.demands.further_calls for one in cases] == ["lookups", "none"]


@pytest.mark.parametrize(
    "cell",
    [
        "maps/find(q='a; b', near=true) -> pay-now()",
        "1. maps/find(q=“a; b”, near=True)\n2. pay-now()",
        '[maps/find({"q": "a; b", "near": true}), pay-now {}]',
        '[{"name": "maps/find", "args": {"q": "a; b", "near": true}}, {"tool": "pay-now", "arguments": {}}]',
        "[{'name': 'maps/find', 'parameters': {'q': 'a; b', 'near': True}}, {'pay-now': {}}]",
    ],
)
def test_each_way_to_type_calls(read, cell):
    [case] = read(table([HEADER, ["1", "?", cell, ""]]))
    assert steps_of(case) == [[("maps/find", {"q": "a; b", "near": True})], [("pay-now", {})]]
    assert not any(one.demands.unchecked for one in case.calls)


def test_yaml_keeps_what_only_looks_like_another_type(read):
    [case] = read(
        "question: a\ncalls:\n- - f: {land: NO, zip: 007, at: 10:30, day: 2026-01-02, n: '1'}\n  - g\n",
        "a.yaml",
    )
    assert steps_of(case) == [
        [("f", {"land": "NO", "zip": "007", "at": "10:30", "day": "2026-01-02", "n": "1"}), ("g", {})]
    ]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "question,calls\nWhy, then?,f\n", "a.csv:2: more cells than columns"),
        ("a.csv", 'question,calls\nok,f\n"Why,f\nok,g\n', "a.csv:3: not valid CSV"),
        ("a.csv", "question,calls\nWhy?,look it up\n", "a.csv:2: `look it up` is no call"),
        ("a.csv", "question,calls\nWhy?,f(Oslo)\n", "as name=value"),
        ("a.csv", "name,price\ntea,3\n", "no row names the columns"),
        ("a.csv", "id,projectId,input,output\n1,p,a,b\n", "traces, not test cases"),
        ("a.yaml", "- question: a\n  answer: [b\n", "a.yaml:3: not valid YAML"),
        ("a.yaml", "- {question: a, answer: b}\n- {answer: c}\n", "a.yaml:2: the case has no question"),
        ("a.yaml", "question: a\nanswer: b\nanswer: c\n", "line 3 is repeated"),
        (
            "a.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)),
            "aliases repeat",
        ),
    ],
)
def test_a_fault_is_named_with_its_place(read, name, text, words):
    with pytest.raises(InputError, match=words):
        read(text, name)


def test_a_demand_that_is_not_read_gives_a_warning(read):
    with pytest.warns(UserWarning, match="`Forbidden tools`, which is not read"):
        read("question,calls,Forbidden tools,Notes\nWhy?,f,g,ask Ann\n")


@pytest.mark.parametrize("language", ["csv", "yaml"])
@pytest.mark.parametrize(("city", "status"), [("Oslo", "right"), ("Bern", "wrong")])
def test_the_docs_examples_are_gold_and_paired_by_question(tmp_path, language, city, status):
    [text] = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/formats.md").read_text(), re.DOTALL)
    (tmp_path / "cases").with_suffix(f".{language}").write_text(text)
    warm = record(
        [call("weather", city=city)], question="Is it warm in Oslo?", final_reply="No, it is 4 degrees."
    )
    run = write(tmp_path / "run.jsonl", warm)
    assert (
        m3json("diagnose", run, "--gold", tmp_path / f"cases.{language}")["attempts"][0]["status"] == status
    )
