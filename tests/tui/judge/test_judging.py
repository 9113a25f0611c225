from tests.endpoints import Answer, model_table
from tests.support import MARKUP, call, m3inspect, record, write
from tests.tui.driver import driven


def setup(folder, url=None, names="wxyz"):
    tasks = [record(call(), id=name, final_reply=f"Reply {name}.") for name in "ab"]
    write(folder / "gold.jsonl", *tasks)
    if url:
        tables = "".join(model_table(name, url) for name in names)
        (folder / "m3inspect.toml").write_text(f"[judge]\nmodels = {list(names)}\n{tables}")
    return write(folder / "run.jsonl", *tasks)


async def test_judges_are_rerun_explained_sorted_and_overridden(tmp_path, scripted):
    scores = {"w": 0, "x": 0.6, "y": 0.8, "z": 1}

    def handler(request):
        score = scores[request.body["model"]] if "Reply b" in request.text else 1
        return f"{MARKUP} \\boxed{{{score if 'information grounding' in request.text else 10 * score}}}"

    endpoint = scripted(handler)
    run = setup(tmp_path, endpoint.url)
    async with driven(run, size=(100, 40)) as app:
        await app.press(":judge.all")
        await app.see("16 requests: what is new or stale")
        await app.press("enter")
        await app.see(f"send tasks to {endpoint.url}")
        assert endpoint.requests == []
        await app.press("y")
        await app.see("16 answers; 1,600 tokens in")
        await app.press("escape", ":sort", *["down"] * 5, "enter", ":judges")
        await app.see("Task completion  .700  spread 1.00")
        assert ".00 trimmed" in app.text and MARKUP in app.text
        scores["x"] = 0.8
        await app.press(":judge")
        await app.see("Task completion  .800  was .700")
        await app.press("o")
        await app.see("Planning, 0 to 3")
        await app.press("escape", ":judge.override")
        await app.press("enter")
        await app.press(*"0.3 wrong city", "enter")
        await app.see("Task completion  .300  set by tester: wrong city; judges .800")
        await app.press("escape", ":metrics")
        await app.see("Average of eight")
        await app.press("escape", "e", ":edit.delete_call", "escape", ":judges")
        await app.see("Information grounding  unscored  stale")
    async with driven(run, blind=True) as app:
        await app.do("judges")
        assert "hidden in blind mode" in app.text


async def test_the_screen_stays_live_and_a_batch_can_be_stopped(tmp_path, scripted):
    endpoint = scripted(lambda request: Answer("\\boxed{1}", delay=600 * ("Reply b" in request.text)))
    run = setup(tmp_path, endpoint.url, "w")
    async with driven(run, config=tmp_path / "m3inspect.toml") as app:
        await app.press(":judge.all")
        await app.see("4 requests")
        await app.press("enter")
        await app.see("judging 2/4")
        await app.press("]")
        assert app.state.task.key.id == "b"
        await app.press("ctrl+p", "enter")
        await app.see("Stopped after 2 answers")
    assert "2 requests" in m3inspect("judge", run, "--dry-run").stderr


async def test_without_a_model_the_rules_judge_runs_and_the_pane_says_how_to_add_one(tmp_path):
    async with driven(setup(tmp_path)) as app:
        await app.press(":judge")
        await app.see("Task completion  1.00  rules judge")
        assert "[models.NAME]" in app.text
