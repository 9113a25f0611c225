from tests.support import call, m3inspect, m3json, record, write


def chat(model, prompt, tools):
    function = {"name": "find_car", "arguments": f'{{"model": "{model} coupé"}}'}
    messages = [
        {"role": "system", "content": prompt},
        {"role": "user", "content": "Find it."},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]},
    ]
    offered = [
        {"type": "function", "function": {"name": name, "description": text}} for name, text in tools.items()
    ]
    return {"id": "t", "model": model, "tools": offered, "messages": messages}


def test_the_models_prompts_and_tools_of_two_runs_are_set_side_by_side(tmp_path):
    write(tmp_path / "gold.jsonl", record(call("find_car", model="m1 coupé")))
    old = write(tmp_path / "old.jsonl", chat("m1", "Be brief. Ask first.", {"find_car": "a", "sell": "b"}))
    new = write(tmp_path / "new.jsonl", chat("m2", "Be brief.\nNever ask.", {"find_car": "c", "buy": "b"}))
    assert [[*one.values()][1:] for one in m3json("compare", old, new)["setup_changes"]] == [
        ["model", "changed", "m1 → m2"],
        ["system prompt", "removed", "Ask first."],
        ["system prompt", "added", "Never ask."],
        ["tool", "added", "buy"],
        ["tool", "changed", "find_car"],
        ["tool", "removed", "sell"],
    ]
    assert m3json("compare", old, write(tmp_path / "bare.jsonl", record()))["setup_changes"] == []


def test_a_prompt_that_depends_on_the_task_is_compared_with_that_of_the_same_task(tmp_path):
    def run(name, *prompts):
        attempts = (chat("m", prompt, {}) | {"id": f"t{n}"} for n, prompt in enumerate(prompts))
        return write(tmp_path / f"{name}.jsonl", *attempts)

    old = run("old", "Go.", "Go.", "Go.", "Go. Use files.", "Go. Use files.")
    hinted = run("hinted", "Go. Add.", "Go. Count.", "Go.", "Go. Use files.", "Go. Use files.")
    brief = run("brief", *["Go. Be brief."] * 3, *["Go. Use files. Be brief."] * 2)
    assert m3json("compare", old, hinted, brief)["setup_changes"] == [
        {"run": "brief", "part": "system prompt", "change": "added", "text": "Be brief."}
    ]


def test_a_gate_leads_with_right_and_wrong_and_leaves_the_papers_metrics_out(shared_data, tmp_path):
    agent, gold = shared_data / "cases" / "own-agent", tmp_path / "gold.jsonl"
    m3inspect("approve", agent / "base", "--gold", gold)
    line = ["compare", agent / "base", agent / "broken", "--gold", gold, "--fail-on-regression", "any"]
    printed = m3inspect(*line, code=1).stdout
    assert printed.startswith("base: 8 right.\nbroken: ") and "4 wrong" in printed.splitlines()[1]
    assert "Never claim success after an error." in printed
    assert "recall" not in printed and "alignment" not in printed
    assert "The paper's metrics" in m3inspect(*line, "--fail-under", "recall=0.1", code=1).stdout
