from tests.endpoints import model_table
from tests.support import call, m3inspect, m3json, pair, record, write
from tests.tui.driver import LARGE, driven

SENT = call("s/send_message", body="Thank you for your patience while we looked into the matter for you.")
REWORDED = call("s/send_message", body="We are grateful that you waited during our review of this issue.")
KB = call("s/kb", result="Be polite.", topic="tone")


def unsure_run(folder):
    attempts = {"reworded": [REWORDED], "kb-1": [KB, SENT], "kb-2": [KB, SENT]}
    write(folder / "gold.jsonl", *(record(SENT, id=name) for name in attempts))
    return write(folder / "run.jsonl", *(record(*calls, id=name) for name, calls in attempts.items()))


async def test_y_and_n_answer_the_most_deciding_question_first_and_the_counts_follow(tmp_path):
    run = unsure_run(tmp_path)
    async with driven(run) as app:
        await app.press("D")
        await app.see("2 attempts: kb-1, kb-2")
        assert "2 open questions" in app.text and "Be polite." in app.text
        await app.press("y")
        await app.see("2 right  1 unsure")
        await app.see("We are grateful")
        await app.press("n")
        await app.see("2 right  1 wrong")
        assert m3json("diagnose", run)["counts"] == {"right": 2, "wrong": 1, "unsure": 0}
        await app.press("u")
        await app.see("2 right  1 unsure")
    async with driven(run) as app:
        await app.press("D", "j")
        await app.see("Yes, says tester.")
        await app.press("delete")
        await app.see("3 unsure")
        await app.press("g", "enter")
        assert app.state.task.key.id == "kb-1"


async def test_an_answer_moves_the_counts_without_waiting_for_the_worker(tmp_path, monkeypatch):
    async with driven(unsure_run(tmp_path)) as app:
        monkeypatch.setattr("inspector.tui.state.live_scores._MOMENT_SECONDS", 60)
        monkeypatch.setattr("inspector.tui.state.live_scores.read_tasks", lambda *_: {})
        await app.press("D", "y")
        assert "2 right  1 unsure" in app.text


async def test_an_answer_from_a_command_reaches_the_open_app(tmp_path):
    run = unsure_run(tmp_path)
    answer = {"id": m3json("diagnose", run)["questions"][0]["id"], "answer": "yes"}
    async with driven(run) as app:
        m3inspect("diagnose", run, "--answers", write(tmp_path / "answers.txt", answer))
        await app.see("2 right  1 unsure")


async def test_the_keys_on_a_call_are_answers_that_leave_the_gold_alone(tmp_path):
    gold = record(call("s/book", flight="HA101"), call("s/send_note"))
    run = pair(tmp_path, gold, record(call("s/book", flight="HA202"), call("s/update_view", id=1)))
    async with driven(run, size=LARGE) as app:
        for kind, key in [
            ("wrong-value", "a"),
            ("extra-change", ":mark.effect"),
            ("missing-call", ":mark.optional"),
        ]:
            task = app.state.task
            found = {row: task.mistakes_at(row) + task.doubts_at(row) for row in task.rows}
            app.state.select(next(row for row in found if kind in [one.kind for one in found[row]]))
            await app.press(key)
        await app.see("1 right")
        assert app.state.editor.changes == {}
        assert m3json("diagnose", run)["counts"]["right"] == 1
        await app.press("u", "u", "u")
        assert m3json("diagnose", run)["attempts"][0]["answers"] == []


async def test_accepting_two_swapped_values_accepts_neither_alone(tmp_path):
    def converting(source, target, **fields):
        return record(call("s/set_units", source=source, target=target), **fields)

    write(tmp_path / "gold.jsonl", converting("mi", "km"))
    run = write(tmp_path / "run.jsonl", converting("km", "mi", trial=1), converting("mi", "mi", trial=2))
    async with driven(run) as app:
        await app.press("a")
    first, second = (one["status"] for one in m3json("diagnose", run)["attempts"])
    assert first == "right" != second


async def test_the_judges_answer_a_tasks_questions_and_the_count_says_so(tmp_path, scripted):
    run, endpoint = unsure_run(tmp_path), scripted(lambda request: "\\boxed{1}")
    settings = tmp_path / "m3inspect.toml"
    settings.write_text(f"[judge]\nmodels = ['j']\n{model_table('j', endpoint.url)}")
    async with driven(run, size=LARGE, config=settings) as app:
        await app.press(":judge")
        await app.see("1 right  2 unsure  (1 by a judge)")
