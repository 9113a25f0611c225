"""No secret reaches what is shared or sent away. A working file loses only the user's own key."""

import html
import json
import re

import pytest

from tests.endpoints import model_table
from tests.lessons.support import said
from tests.made_up_secrets import NO_SECRETS, SECRETS
from tests.support import call, m3inspect, pair, record, write

# Each is recognised in another way: by its shape, by its argument's name, and as the value of a variable.
SHAPED, NAMED, OWN = "ghp_" + "q7Rx" * 9, "k3vv_9zz81mmq04Hh", "w8own4key2value6"
ALL = f"{SHAPED} {NAMED} {OWN}"
ENV = {"LOCAL_CREDENTIAL": OWN}


def attempt(city, **fields):
    # The padding makes a report's excerpt of the arguments end in the middle of a secret.
    login = call("s/login", f"Hello {ALL}", a="." * 370 + " " + SHAPED, key=OWN, token=NAMED)
    return record(login, call("s/find", city=city), question=f"Use {SHAPED}", final_reply=ALL, **fields)


@pytest.fixture
def folder(tmp_path, scripted):
    def answer(request):
        if '"solved"' in request.text:
            return json.dumps({"solved": True, "reason": f"It used {SHAPED} and {OWN}."})
        echo = f"Never print {SHAPED} or {OWN}."
        return f"{echo} \\boxed{{1}}" if "boxed" in request.text else said(logical=echo)

    model = model_table("m", scripted(answer).url, api_key_env="LOCAL_CREDENTIAL")
    (tmp_path / "m3inspect.toml").write_text(f'toolbox = ["math"]\n[judge]\nmodels = ["m"]\n{model}')
    write(tmp_path / "gold.jsonl", record(call("s/login", a="", token="t"), call("s/find", city="Oslo")))
    trials = attempt("Oslo", trial=1, passed=True), attempt(NAMED, trial=2, passed=False)
    write(tmp_path / "run.jsonl", *trials, attempt("Rome", trial=3, harness_error=f"refused {ALL}"))
    return tmp_path


@pytest.mark.parametrize(
    "lines",
    [
        [
            "compare run.jsonl --html r.html --markdown r.md --csv r.csv --trials-csv t.csv",
            "compare run.jsonl --junit j.xml --fail-under recall=0",
        ],
        ["learn run.jsonl --model m --yes", "lessons --export out"],
        ["show run.jsonl --task t#2 --html r.html"],
        ["score run.jsonl --output-dir out"],
        ["judge run.jsonl --yes"],
    ],
    ids=lambda lines: lines[0].split()[0],
)
def test_no_page_report_prompt_or_lesson_holds_a_secret(folder, lines):
    inputs = set(folder.iterdir())
    for line in lines:
        m3inspect(*line.split(), cwd=folder, env=ENV)
    written = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path not in inputs}
    assert any(b"REDACTED" in data for data in written.values())
    for path, data in written.items():
        found = [s for s in (SHAPED, NAMED, OWN) if s[4:12].lower().encode() in data.lower()]
        assert (path.name, found) == (path.name, [])


@pytest.mark.parametrize(
    "line",
    [
        "review gold.jsonl --run run.jsonl --task t#1 --verdict verify --export new.jsonl",
        "curate run.jsonl --out new.jsonl --yes",
        "run gold.jsonl --model m --out new.jsonl --yes",
    ],
    ids=lambda line: line.split()[0],
)
@pytest.mark.mcp
def test_a_working_file_holds_all_but_the_users_own_key(folder, line):
    m3inspect(*line.split(), cwd=folder, env=ENV)
    written = (folder / "new.jsonl").read_text()
    assert SHAPED in written and "REDACTED" in written and OWN not in written


def test_each_report_says_how_many_secrets_it_masks(folder):
    line = "compare run.jsonl --html r.html --markdown r.md --junit j.xml --csv r.csv --fail-under recall=0"
    said = m3inspect(*line.split(), "--encoder", "lexical", cwd=folder, env=ENV).stderr
    assert "r.csv with 3 secrets masked" in said
    assert all("3 secrets masked." in (folder / name).read_text() for name in ("r.html", "r.md", "j.xml"))
    line = "score run.jsonl --output-dir out --encoder lexical"
    assert "3 secrets masked in out" in m3inspect(*line.split(), cwd=folder, env=ENV).stderr


@pytest.mark.parametrize("gold", ["equal", "other values", "other calls"])
def test_a_page_masks_every_kind_of_secret_and_counts_them(tmp_path, gold):
    def calls(places):
        return [
            call(f"s/t{n}", json.dumps(one), **(one if isinstance(one, dict) else {"text": one}))
            for n, one in enumerate(places)
        ]

    places = [place for place, _ in SECRETS.values()]
    others = [dict.fromkeys(one, "x") if isinstance(one, dict) else "other" for one in places]
    expected = {"equal": places, "other values": others, "other calls": ["other"]}[gold]
    run = pair(tmp_path, record(*calls(expected)), record(*calls(places), *calls(NO_SECRETS[:3])))
    m3inspect("show", run, "--encoder", "lexical", "--html", tmp_path / "page.html")
    page = html.unescape((tmp_path / "page.html").read_text())
    assert [kind for kind, (_, secret) in SECRETS.items() if secret[:6] in page or secret[-6:] in page] == []
    assert f"{len(SECRETS)} secrets masked." in page
    assert all(text in page for text in ("0x1111", "q3-summary.pdf", "postgres-prod-v2"))


def test_a_judge_can_tell_two_masked_values_apart(folder):
    first, second = NAMED, NAMED[::-1]
    write(folder / "run.jsonl", record(*(call("s/login", token=one) for one in (first, second, first))))
    m3inspect("judge", "run.jsonl", "--yes", cwd=folder, env=ENV)
    prompts = (folder / "run.jsonl.review" / "prompts.jsonl").read_text().splitlines()
    shown = re.findall(r'"token":"(RED[^"]*)"', json.loads(prompts[0])["messages"][-1]["text"])
    assert shown == ["REDACTED", "REDACTED-2", "REDACTED"]
