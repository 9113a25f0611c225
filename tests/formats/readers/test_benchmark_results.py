"""tau-bench, tau2 and BFCL: what each demands, its outcomes, and why its check failed."""

import gzip
import json

import pytest

import inspector
from inspector.core.turns import turns_of
from inspector.facts.failures import has_failed
from inspector.formats.converted import embedded_gold
from inspector.formats.logs.python_calls import python_calls
from inspector.formats.opening import open_run
from inspector.workspace.workspace import Workspace
from tests.formats import logs
from tests.formats.benchmark_logs import BFCL_ANSWERS, KEY, bfcl_project, save_lines, tau2
from tests.formats.logs import save
from tests.support import m3inspect, m3json


def opened(path):
    """The run's first trajectory, its gold, and the warnings."""
    run = open_run(path)
    key, gold = next(iter(run.summaries)), embedded_gold(run)
    return run.trajectory(key), gold and gold.trajectory(gold.ids[key.id]), run.warnings


@pytest.mark.parametrize(
    ("reward_info", "why"),
    [
        ({"info": {"r_actions": 0.0}}, "The database did not end as the gold's actions leave it."),
        ({"info": {"outputs": {"327": False, "10": True}}}, "The agent never told the user “327”."),
        (None, "The conversation did not end within the limit of steps, so tau-bench did not check it."),
    ],
)
def test_tau_bench_demands_changes_and_outputs_and_says_why_it_failed(tmp_path, reward_info, why):
    log = logs.tau(reward=0.0)
    log["info"] |= {"reward_info": reward_info}
    log["info"]["task"]["outputs"] = ["327", 10]
    read, gold, _ = opened(save(tmp_path / "a.json", [log]))
    assert (read.check_output, gold.demands.calls, gold.demands.reply_holds) == (
        why,
        "changes",
        ("327", "10"),
    )


def test_tau2_gives_the_policy_the_user_s_calls_and_only_the_agent_s_usage(tmp_path):
    read, gold, warnings = opened(save(tmp_path / "a.json", tau2()))
    assert [(turn.role, turn.text, turn.message) for turn in turns_of(read)] == [
        ("system", "Never refund.", None),
        ("agent", "Hi!", 1),
        ("user", "No signal.", 2),
        ("agent", "", 3),
        ("user", "", 5),
        ("agent", "Fixed.", 7),
    ]
    assert [(c.name, c.by_user, has_failed(c), c.result) for c in read.calls] == [
        ("get_line", False, True, "no such line"),
        ("restart", True, False, "restarted"),
    ]
    assert (read.input_tokens, read.cost, read.seconds, read.calls[0].seconds) == (300, 0.75, 9.5, 3)
    assert (read.key, read.type, read.passed, warnings) == (("3", 0), "telecom", False, [])
    assert gold.question == "Your phone is dead.\n\nYou are Ann."
    assert [(c.by_user, c.demands.unchecked) for c in gold.calls] == [
        (False, ()),
        (True, ()),
        (False, ("/why",)),
    ]
    assert KEY not in m3inspect("convert", tmp_path / "a.json").stdout


@pytest.mark.parametrize(
    ("basis", "demanded", "why"),
    [
        (["DB", "COMMUNICATE"], ("changes", "lookups", ("42", "7")), ["The database", "told the user “42”"]),
        (["ENV_ASSERTION"], ("example", "lookups", ()), []),
        (["ENV_ASSERTION", "ACTION"], ("all", "any", ()), ["never made: hand_over"]),
        (["COMMUNICATE"], ("example", "any", ("42", "7")), ["told the user “42”"]),
    ],
)
def test_only_the_checks_in_tau2_s_reward_basis_count(tmp_path, basis, demanded, why):
    read, gold, _ = opened(save(tmp_path / "a.json", tau2(basis)))
    assert (gold.demands.calls, gold.demands.further_calls, gold.demands.reply_holds) == demanded
    assert all(part in line for part, line in zip(why, read.check_output.splitlines(), strict=True))


def test_a_tau2_simulation_that_ended_early_failed_unless_the_infrastructure_did(tmp_path):
    stopped, _, _ = opened(save(tmp_path / "a.json", tau2(termination_reason="max_steps")))
    lost, _, _ = opened(save(tmp_path / "a.json", tau2(termination_reason="infrastructure_error")))
    assert (stopped.outcome, lost.outcome) == (False, None) and "max_steps" in stopped.check_output


def test_tau2_s_folder_layout_reads_as_its_single_file(tmp_path):
    log = tau2()
    whole = inspector.read(save(tmp_path / "a.json", log))
    simulation = save(tmp_path / "run/simulations/uuid.json", log.pop("simulations")[0])
    for path in (save(tmp_path / "run/results.json", log), tmp_path / "run", simulation):
        assert inspector.read(path) == whole
        assert opened(path)[1].calls


def test_a_tau2_voice_run_is_put_together_from_its_ticks(tmp_path):
    call, result = (
        {"id": "a", "name": "get_line", "arguments": {}},
        {"id": "a", "role": "tool", "content": "x"},
    )
    ticks = [{"user_chunk": {"content": part}} for part in ("No ", "signal.")]
    ticks += [
        {"agent_tool_calls": [call], "agent_tool_results": [result]},
        {"agent_chunk": {"content": "Ok"}},
    ]
    read, _, _ = opened(save(tmp_path / "a.json", tau2(messages=None, ticks=ticks)))
    assert (read.question, read.calls[0].result, read.final_reply) == ("No signal.", "x", "Ok")


def test_tau2_tasks_that_the_simulations_were_not_checked_against_are_named(tmp_path):
    log = tau2()
    log["tasks"][0]["evaluation_criteria"]["actions"] = []
    [warning] = opened(save(tmp_path / "a.json", log))[2]
    assert "1 simulation checked against other actions" in warning


@pytest.mark.parametrize("failed_id", ["parallel_1", 2])
def test_a_bfcl_result_finds_its_gold_question_and_score(tmp_path, failed_id):
    first, second, turns = inspector.read(path := bfcl_project(tmp_path, failed_id))
    assert (first.question, first.input_tokens, first.seconds, first.type) == (
        "How large?",
        10,
        0.5,
        "parallel",
    )
    assert [one.passed for one in (first, second, turns)] == [True, False, True]
    assert second.check_output.splitlines()[1] == "Invalid value for parameter 'song': 'c'."
    said = [(turn.role, turn.text) for turn in turns_of(turns) if not turn.calls]
    assert said == [("user", "Go to docs."), ("agent", "In docs."), ("user", "Sort it."), ("agent", "Done.")]
    assert (turns.input_tokens, [call.result for call in turns.calls]) == (10, ["ok", None])
    for place in (path, tmp_path):
        assert [one["status"] for one in m3json("diagnose", place)["attempts"]] == ["right", "wrong", "right"]


@pytest.mark.parametrize(
    ("written", "tokens"), [("123", 123), ([["1", 2], [None, "3"]], 6), ("unknown", None), ([["nan"]], None)]
)
def test_amounts_that_are_written_as_text_are_read_and_unreadable_ones_are_unknown(tmp_path, written, tokens):
    result = {"id": "simple_0", "result": "Hi.", "input_token_count": written, "latency": "1.5"}
    [attempt] = inspector.read(save_lines(tmp_path / "result.json", [result]))
    assert (attempt.input_tokens, attempt.seconds) == (tokens, 1.5)


def test_bfcl_s_possible_answers_become_demands(tmp_path):
    listed, numbered, turns = inspector.read(save_lines(tmp_path / "answers.json", BFCL_ANSWERS))
    call = listed.calls[0]
    assert (call.name, call.arguments) == (
        "geo_area",
        {"city": "Paris", "unit": "km", "box": {"w": 1, "h": 3}},
    )
    assert call.demands.accepted == {"/city": ("Paris, France",), "/unit": ("",), "/box/w": (2,)}
    assert set(call.demands.optional_arguments) == {"/unit", "/box/h"}
    assert (listed.demands.further_calls, listed.demands.any_order, call.demands.loose_text) == (
        "none",
        True,
        True,
    )
    assert [call.name for call in numbered.calls] == ["play", "play"]
    assert [(c.name, c.demands.unchecked) for c in turns.calls] == [("cd", ()), ("sort", ("/*",))]


@pytest.mark.parametrize(
    ("task", "result", "status"),
    [
        ("javascript_0", [{"f": '{"on": "true", "at": "[1, 2]"}'}], "right"),
        ("java_0", [{"f": '{"on": "true", "at": "new int[]{1, 2}"}'}], "right"),
        ("java_0", [{"f": '{"on": "true", "at": "[1, 2]"}'}], "wrong"),
        ("simple_0", '{"tool_calls": [{"name": "f", "arguments": {"on": true, "at": [1, 2]}}]}', "right"),
        ("simple_0", "I cannot.", "wrong"),
        ("irrelevance_1", "I cannot.", "right"),
        ("irrelevance_1", "[f()]", "wrong"),
    ],
)
def test_each_way_in_which_bfcl_keeps_an_answer(tmp_path, task, result, status):
    answer = {
        "id": task.replace("irrelevance", "other"),
        "ground_truth": [{"f": {"on": [True], "at": [[1, 2]]}}],
    }
    save_lines(tmp_path / "possible_answer/a.json", [answer])
    path = save_lines(tmp_path / "result/a.json", [{"id": task, "result": result}])
    assert m3json("diagnose", path)["attempts"][0]["status"] == status


def test_a_bfcl_score_file_of_another_run_or_cut_short_is_named(tmp_path):
    [warning] = open_run(path := bfcl_project(tmp_path, total=9)).warnings
    assert "covers 9 results, not these 3" in warning
    run = open_run(bfcl_project(tmp_path, total=2))
    assert [run.trajectory(key).passed for key in run.summaries] == [None, False, None]
    save_lines(next(tmp_path.rglob("*_score.json")), [{"correct_count": 1, "total_count": 3}])
    read, _, [warning] = opened(path)
    assert read.passed is None and "do not add up" in warning


def test_python_calls_are_parsed_and_never_run():
    [call] = python_calls("a.b(-1, x=[1.5, (None, True)], y={'k': v}, z=__import__('os').getcwd())")
    assert call.name == "a.b"
    assert call.arguments == {
        "0": -1,
        "x": [1.5, [None, True]],
        "y": {"k": "v"},
        "z": "__import__('os').getcwd()",
    }
    for text in (
        "Sure (really).",
        "[f(), 1]",
        "f(" * 5000,
        "f('\0')",
        "f('\ud83d')",
        "f(" + "9" * 5000 + ")",
    ):
        assert python_calls(text) == []


def test_real_runs_give_the_counts_of_their_own_files(real_logs):
    runs = real_logs.with_name("runs")
    for path in runs.glob("tau2/*.gz"):
        simulations, read = (
            json.loads(gzip.decompress(path.read_bytes()))["simulations"],
            inspector.read(path),
        )
        for simulation, one in zip(simulations, read, strict=True):
            calls = [call for message in simulation["messages"] for call in message.get("tool_calls") or ()]
            assert [c.name for c in one.calls if c.result is not None] == [call["name"] for call in calls]
            assert one.passed == (simulation["reward_info"]["reward"] == 1) == (not one.check_output)
    bfcl = inspector.read(runs / "bfcl", strict=True)
    assert (len(bfcl), sum(one.passed for one in bfcl)) == (1000, 184 + 179 + 166 + 366)
    assert all(one.passed != bool(one.check_output) for one in bfcl)


def test_bfcl_multi_turn_has_the_executed_calls_and_the_gold_has_the_users_turns(shared_data):
    """`native/` was made from the same results without the reader."""
    folder = shared_data / "runs/bfcl-multi-turn"
    [results] = folder.glob("result/*Llama-3.1*/*")
    read, native = Workspace.open([results]), Workspace.open([folder / "native/run.jsonl.gz"])

    def outline(trajectory):
        asked = [(turn.calls_before, turn.text) for turn in turns_of(trajectory) if turn.role == "user"]
        return [(call.name, call.arguments, call.result) for call in trajectory.calls], asked

    assert len(read.runs[0].summaries) == 200
    for key in read.runs[0].summaries:
        ours, theirs = read.sides(read.runs[0], key), native.sides(native.runs[0], key._replace(trial=2))
        assert outline(ours["model"]) == outline(theirs["model"]), key
        # One gold has calls for a turn that the user never takes, which `native/` leaves out.
        (calls, asked), expected = outline(ours["gold"]), outline(theirs["gold"])
        assert (calls[: len(expected[0])], asked) == expected, key
