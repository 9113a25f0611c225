import gzip
import json

import pytest

import inspector
from inspector.formats.files.scanner import Scanner
from inspector.formats.files.source import Source
from inspector.formats.files.spans import plain_list
from tests.support import call, record, write

RECORDS = [record(call(city="Zürich 茶"), id="007"), record([call(n=1), call(n=2)], [], id="b")]
LINES = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in RECORDS)
SHAPES = {
    "lines": LINES,
    "list": json.dumps(RECORDS),
    "indented": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "by id": json.dumps({one["id"]: one for one in RECORDS}),
    "by id alone": json.dumps({r["id"]: {k: v for k, v in r.items() if k != "id"} for r in RECORDS}),
    "one after another": "\n".join(json.dumps(one, indent=1) for one in RECORDS),
    "blank lines": "\n\n" + LINES.replace("\n", "\n \n"),
} | {key: json.dumps({"model": "m", key: RECORDS}) for key in ("data", "items", "results", "predictions")}
SAVES = {
    "utf-8": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_however_saved_reads_the_same(tmp_path, shape, save):
    (tmp_path / "a.json").write_bytes(SAVES[save](SHAPES[shape]))
    read = [
        (t.id, [[c.arguments for c in s.calls] for s in t.steps]) for t in inspector.read(tmp_path / "a.json")
    ]
    assert read == [("007", [[{"city": "Zürich 茶"}]]), ("b", [[{"n": 1}, {"n": 2}], []])]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "c", "steps": [{"calls": [{"na', "the line ends in mid-record"),
        ("{'id': 'c'}", "not valid JSON"),
        ('{"steps": []}', "the record has no `id`"),
        ('{"id": "c", "steps": [{"calls": 5}]}', r"task c: `steps\[0\].calls` should be a list"),
    ],
)
def test_a_broken_line_is_named_and_skipped_or_refused_when_strict(tmp_path, line, cause):
    path = tmp_path / "a.jsonl"
    path.write_text(LINES + line, encoding="utf-8")
    with pytest.warns(inspector.InspectorWarning, match=f"a.jsonl:3: {cause}"):
        assert len(inspector.read(path)) == 2
    with pytest.raises(inspector.InputError, match=f"a.jsonl:3: {cause}"):
        inspector.read(path, strict=True)


def test_a_repeated_id_becomes_trials_and_a_number_is_its_text(tmp_path):
    path = write(tmp_path / "a.jsonl", record(id=7), record(call(), id="7"))
    with pytest.warns(inspector.InspectorWarning, match=r"7 \(lines 1, 2\)"):
        assert [(*task.key, len(task.calls)) for task in inspector.read(path)] == [("7", 1, 0), ("7", 2, 1)]


def test_nulls_are_empty_and_string_arguments_are_decoded(tmp_path):
    calls = [{"name": " s/a ", "arguments": text} for text in ('{"a": 1}', "", "oops")] + [{"name": "s/a"}]
    path = write(
        tmp_path / "a.jsonl",
        {"id": "a", "steps": None},
        {"id": "b", "steps": [{"calls": None}, {"calls": calls}]},
    )
    with pytest.warns(inspector.InspectorWarning) as warned:
        a, b = inspector.read(path)
    assert (a.steps, [one.arguments for one in b.calls]) == ((), [{"a": 1}, {}, "oops", None])
    assert {one.name for one in b.calls} == {"s/a"}
    assert [
        "2 calls came as a JSON string" in str(warned[0].message),
        "in 1 call" in str(warned[1].message),
    ] == [True, True]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ('{"id": "a", "steps": [], "x": ' + "[" * 300 + "]" * 300 + "}", "200 levels"),
        ('[{"id": "a", "x": ' + "[" * 100_000, "200 levels"),
        (json.dumps(record([call()] * 5001)), "5,000"),
    ],
    ids=["deep", "bottomless", "calls"],
)
def test_input_past_a_limit_is_refused_by_name(tmp_path, text, limit):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(inspector.InputError, match=f"limit of {limit}"):
        inspector.read(tmp_path / "a.json")


@pytest.mark.parametrize("indent", [None, 1, "\t"])
def test_the_quick_way_through_a_list_finds_what_the_scanner_finds(tmp_path, indent):
    items = [record(call(text="é ], [\n"), id="a"), [1, [2]], 5, ",", record(id="b")]
    text = json.dumps(items, indent=indent, ensure_ascii=False, separators=(" ,", ": "))
    (path := tmp_path / "run.json").write_bytes(f"\ufeff\n {text}\n".replace("\n", "\r\n").encode())
    assert plain_list(Source(path)) == Scanner(Source(path)).document() != []
