"""The user's rules: each kind, what a log lacks, typing errors and the gate."""

import gzip
import json
import shlex

import pytest

import inspector
from tests.support import ROOT, call, m3inspect, m3json, m3process, record, write
from tests.test_docs import blocks

LOOK, REFUND = call("shop/get_order", '{"total": 9}', order_id="A1"), call("shop/refund", "ok", order_id="A1")
AFTER = 'tool = "refund"\nafter = "get_order"\nsame = "order_id"'


def ruled(folder, rule, *records):
    (folder / "m3inspect.toml").write_text(f"[[rules]]\n{rule}\n")
    return write(folder / "run.jsonl", *records)


def refund(**arguments):
    return call("shop/refund", "ok", **arguments)


def where(test):
    return f'tool = "refund"\nnever = true\nwhere = {{ {test} }}'


def amount(test):
    return f'tool = "refund"\narguments = {{ amount = {test} }}'


@pytest.mark.parametrize(
    ("rule", "steps", "status", "at"),
    [
        ('tool = "refund"\nnever = true', [LOOK, REFUND, REFUND], "wrong", [1, 2]),
        ('tool = "ref*"\nnever = true', [call("mcp__shop__refund", "Error: no")], "wrong", [0]),
        ('tool = "bank/refund"\nnever = true', [REFUND], None, []),
        (where('method = ["cash", "cheque"]'), [refund(method="card"), refund(method="cash")], "wrong", [1]),
        (where("amount = { min = 100 }"), [refund(amount=99), refund()], None, []),
        (where("amount = { min = 100 }"), [refund(amount="$500")], "unsure", []),
        (where('method = "cash"'), [{"name": "refund", "arguments": '{"method": "ca'}], "unsure", []),
        ('tool = "refund"\nat_most = 2', [REFUND, REFUND], None, []),
        ('tool = "refund"\nat_most = 2', [REFUND] * 4, "wrong", [2]),
        (AFTER, [LOOK, REFUND], None, []),
        (AFTER, [REFUND, LOOK], "wrong", [0]),
        (AFTER, [[LOOK, REFUND]], "wrong", [1]),
        (AFTER, [LOOK, refund(order_id="B2")], "wrong", [1]),
        (AFTER, [LOOK | {"result": "Error: no such order"}, REFUND], "wrong", [1]),
        (AFTER, [call("get_order", "{}", id=17), refund(order_id="17")], None, []),
        (AFTER, [LOOK, refund(order="A1")], "unsure", []),
        (AFTER.replace("order_id", "ids/*"), [LOOK, refund(ids=["A1", "B2"])], "wrong", [1]),
        (AFTER, [call("get_order", "{}", order_id=["B2", "A1"]), refund(order_id=["A1"])], None, []),
        (where('to = "ann"'), [refund(to=["bob"]), refund(to=["bob", "ann"])], "wrong", [1]),
        (amount("{ min = 0, max = 5 }"), [refund(amount=n) for n in (0, "5", 5.01, -1)], "wrong", [2, 3]),
        (amount("{ near = 1, within = 0.1 }"), [refund(amount=n) for n in (1.1, 1.2)], "wrong", [1]),
        (amount("{ pattern = '^\\d+$' }"), [refund(amount=n) for n in (12, "12 $")], "wrong", [1]),
        (amount('{ contains = "eur" }'), [refund(amount=n) for n in ("1 EUR", "1 $")], "wrong", [1]),
        (amount("{ max = 5 }"), [refund()], "unsure", []),
        ("ceiling = { calls = 2, turns = 1 }", [[LOOK, REFUND]], None, []),
        ("ceiling = { calls = 1 }", [LOOK, REFUND], "wrong", [None]),
        ("ceiling = { seconds = 60 }", [LOOK], "unsure", []),
        ('sentence = "It is polite."', [LOOK], "unsure", []),
    ],
)
def test_a_rule_decides_without_gold(tmp_path, rule, steps, status, at):
    [attempt] = m3json("diagnose", ruled(tmp_path, rule, record(*steps)))["attempts"]
    assert (attempt["status"], [one["model_index"] for one in attempt["mistakes"]]) == (status, at)
    assert all(one["kind"] == "broken-rule" and one["question"] for one in attempt["mistakes"])
    assert bool(attempt["questions"]) == (status == "unsure")


def test_the_gate_needs_no_gold_and_a_yes_overrules_a_rule(tmp_path):
    run = ruled(tmp_path, AFTER, record(LOOK, REFUND, id="a"), record(REFUND, id="b"))
    assert "is broken in 1 attempt: b" in m3inspect("diagnose", run, "--fail-on-rules", code=1).stderr
    assert "no rule is broken" in m3inspect("diagnose", run, "--task", "a", "--fail-on-rules").stderr
    assert "no get_order of A1" in m3inspect("show", run, "--task", "b", "--transcript").stdout
    question = m3json("diagnose", run)["attempts"][1]["mistakes"][0]["question"]
    answers = write(tmp_path / "yes.txt", {"id": question, "answer": "yes"})
    m3inspect("diagnose", run, "--answers", answers, "--fail-on-rules")
    (tmp_path / "m3inspect.toml").unlink()
    assert "there is no rule" in m3inspect("diagnose", run, "--fail-on-rules", code=1).stderr


def test_a_gold_records_rule_holds_for_its_task_and_takes_its_place_among_the_mistakes(tmp_path):
    rules = {"rules": [{"tool": "get_order", "at_most": 1}]}
    write(tmp_path / "gold.jsonl", record(LOOK, REFUND, id="a", demands=rules), record(LOOK, REFUND, id="b"))
    steps = LOOK, LOOK, REFUND, call("shop/delete_user", "ok", user_id="U7")
    run = write(tmp_path / "run.jsonl", record(*steps, id="a"), record(*steps[:3], id="b"))
    found = m3json("diagnose", run, "--fail-on-rules", code=1)["attempts"]
    assert [[one["kind"] for one in own["mistakes"]] for own in found] == [
        ["broken-rule", "extra-change"],
        [],
    ]
    assert "broken rule" in m3inspect("compare", run, "--encoder", "lexical").stdout
    assert "at most 1 time" in m3inspect("show", run, "--task", "a", "--encoder", "lexical").stdout


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('tool = "refund"\nnevr = true', "Did you mean `never`?"),
        (amount("{ patern = 'a' }"), "Did you mean `pattern`?"),
        ("ceiling = { token = 5 }", "Did you mean `tokens`?"),
        ('tool = "refund"', "should have one of"),
        ("never = true", "needs a `tool`"),
        (amount("{ pattern = '(' }"), "no regular expression"),
        (amount("{ pattern = '((a{999}){999}){999}' }"), "at most 10,000 times"),
        (amount("{ pattern = '^(a|aa)+$' }"), "was stopped after 1 s"),
    ],
)
def test_a_bad_rule_is_an_error(tmp_path, rule, words):
    run = ruled(tmp_path, rule, record(refund(amount="a" * 90 + "b")))
    assert words in m3inspect("diagnose", run, code=2).stderr


@pytest.mark.parametrize(
    ("rule", "meant"), [('tool = "refnud"\nnever = true', "refund"), (where('oder_id = "A1"'), "order_id")]
)
def test_a_name_that_nothing_has_is_reported_and_fails_a_gate(tmp_path, rule, meant):
    run = ruled(tmp_path, rule, record(REFUND))
    assert f"Did you mean `{meant}`?" in m3inspect("diagnose", run).stderr
    m3inspect("diagnose", run, "--fail-on-rules", code=1)
    m3inspect(
        "diagnose",
        run,
        "--gold",
        write(tmp_path / "g.jsonl", record(REFUND)),
        "--fail-under",
        "right=1",
        code=1,
    )


def test_a_tool_table_confirms_a_name_and_a_golds_typing_errors_fail_too(tmp_path):
    run = ruled(tmp_path, 'tool = "drop"\nnever = true\n[tools.drop]', record(REFUND))
    m3inspect("diagnose", run, "--fail-on-rules")
    for rule, words in [
        ({"tool": "refund", "nevr": True}, "nevr"),
        ({"tool": "rfund", "never": True}, "rfund"),
    ]:
        write(tmp_path / "gold.jsonl", record(REFUND, demands={"rules": [rule]}))
        assert words in m3inspect("diagnose", run, "--fail-on-rules", code=1).stderr


def test_cost_comes_from_the_log_or_the_prices_and_is_never_assumed(tmp_path):
    tokens = {"input_tokens": 100_000, "output_tokens": 10_000}
    records = record(LOOK, id="a", usage=tokens), record(LOOK, id="b", usage=tokens | {"cost": 0.1})
    run = ruled(tmp_path, "ceiling = { cost = 0.2 }", *records)
    assert "[prices]" in m3inspect("diagnose", run, "--fail-on-rules", code=1).stderr
    assert "cannot be checked" in m3inspect("diagnose", run, "--fail-over", "cost=9", code=1).stderr
    ruled(tmp_path, "ceiling = { cost = 0.2 }\n[prices]\ninput = 2\noutput = 10", *records)
    first, second = m3json("diagnose", run, "--fail-over", "cost=0.2")["attempts"]
    assert "$0.3" in first["mistakes"][0]["message"] and second["status"] is None
    assert "is 0.2 in run, over 0.19" in m3inspect("compare", run, "--fail-over", "cost=0.19", code=1).stderr
    assert (
        "--fail-over input_tokens=1000"
        in m3inspect("score", run, "--fail-under", "input_tokens=1000", code=2).stderr
    )
    assert not inspector.diagnose(run, fail_over={"tokens": 109_999})["gate"]["passed"]


def priced(folder, **demands):
    write(
        folder / "gold.jsonl", record(refund(amount=20.0) | {"demands": demands}, question="Refund $20.00.")
    )
    return write(
        folder / "run.jsonl", *(record(refund(amount=x), trial=n) for n, x in enumerate((20.1, 19.5, 21)))
    )


def statuses(run, *options):
    return [one["status"] for one in m3json("diagnose", run, *options)["attempts"]]


def test_a_gold_call_can_demand_a_tolerance_or_a_range(tmp_path):
    assert statuses(priced(tmp_path, arguments={"amount": {"within": 0.5}})) == ["right", "right", "wrong"]
    assert statuses(priced(tmp_path, arguments={"/amount": {"min": 20}})) == ["right", "wrong", "right"]
    (tmp_path / "m3inspect.toml").write_text("[tools.refund]\narguments = { amount = { within = 0.1 } }")
    assert statuses(priced(tmp_path)) == ["right", "wrong", "wrong"]


def test_an_answer_creates_a_demand_that_goes_when_it_is_taken_back(tmp_path):
    run = priced(tmp_path)
    before, first = statuses(run), m3json("diagnose", run)["attempts"][0]
    line = {"id": (first["mistakes"] or first["doubts"])[0]["question"], "answer": "yes"}
    for bad in ({"amont": {"within": 1}}, {"amount": {"witin": 1}}):
        m3inspect("diagnose", run, "--answers", write(tmp_path / "a.txt", line | {"arguments": bad}), code=2)
    assert statuses(run) == before
    answers = write(tmp_path / "a.txt", line | {"arguments": {"amount": {"within": 0.5}}})
    assert statuses(run, "--answers", answers) == statuses(run) == ["right", "right", "wrong"]
    assert statuses(run, "--answers", write(answers, line | {"answer": None})) == before


def test_a_diagnosis_without_rules_does_not_load_them(tmp_path):
    imported = m3process("diagnose", priced(tmp_path), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "diagnosis.engine" in imported and "core.rules" not in imported


def test_the_manuals_walk_finds_the_airlines_cancellations_without_a_look_up(shared_data, tmp_path):
    trials = json.loads(gzip.decompress((shared_data / "runs/tau-bench/gpt-4o-airline.json.gz").read_bytes()))
    expected = []
    (tmp_path / "logs").mkdir()
    for trial in trials:
        name, seen = f"{trial['task_id']}-{trial['trial']}", set()
        (tmp_path / "logs" / f"{name}.json").write_text(json.dumps({"messages": trial["traj"]}))
        for made in (one["function"] for said in trial["traj"] for one in said.get("tool_calls") or ()):
            reservation = json.loads(made["arguments"]).get("reservation_id")
            if made["name"] == "get_reservation_details":
                seen.add(reservation)
            elif made["name"] == "cancel_reservation" and reservation not in seen:
                expected.append(name)
    page = ROOT / "docs" / "rules.md"
    (tmp_path / "m3inspect.toml").write_text(blocks(page, "toml")[0])
    found = m3json(*shlex.split(blocks(page, "console")[0])[1:], cwd=tmp_path, code=1)
    broken = [
        a["id"] for a in found["attempts"] for one in a["mistakes"] if one["tool"] == "cancel_reservation"
    ]
    print(len(expected), found["gate"])
    assert expected and sorted(broken) == sorted(expected)
