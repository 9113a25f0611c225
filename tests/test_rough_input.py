"""Faults that files really have. Markup, controls and growing native files are in the app's own tests."""

import json

import pytest

import inspector
from inspector.core.text.embedded_images import fold_images
from inspector.formats.opening import open_run
from inspector.images.loading import load_picture
from inspector.images.pictures import TaskPictures
from inspector.images.roots import Roots
from tests.formats import logs
from tests.formats.test_run import SAVES
from tests.support import CONTROLS, MARKUP, SLOPPY, call, command, m3inspect, m3json, pair, record, write
from tests.terminal import Terminal
from tests.tui.driver import driven


async def test_markup_and_controls_in_a_foreign_log_stay_text(tmp_path):
    text = MARKUP + CONTROLS
    path = write(tmp_path / "[bold].jsonl", logs.event("user", text, sessionId=text), {"type": "user"})
    assert not set(CONTROLS) - set("[31m") & set((done := m3inspect("convert", path)).stdout + done.stderr)
    async with driven(path) as app:
        await app.see("[@click=app.quit]x␛[31m")
        await app.press(":warnings")
        await app.see("Skipped")


async def test_a_result_of_50_mb_is_folded_and_can_be_paged_searched_and_saved(tmp_path):
    result = ("a line of output " * 6 + "\n") * 500_000 + "the needle"
    async with driven(pair(tmp_path, record(call()), record(call(result=result)))) as app:
        await app.see("a line of output")
        await app.press("enter", "G", "o", "right")
        await app.see("page 2 of 1,288")
        await app.press("/", *"needle", "enter")
        await app.see("the needle")
        await app.press("ctrl+s")
        app.app.focused.value = str(tmp_path / "saved.txt")
        await app.press("enter")
    assert (tmp_path / "saved.txt").stat().st_size == len(result)


def test_base64_in_a_message_a_result_and_the_reply_is_an_image_and_is_folded(tmp_path):
    messages = logs.anthropic()
    messages[2]["content"][0]["content"].append(messages[0]["content"][0])
    messages[-1]["content"] = f"See ![it]({logs.URI})."
    [read] = inspector.read(logs.save(tmp_path / "a.json", messages))
    pictures = TaskPictures({"model": read}, Roots([])).all
    assert [load_picture(picture, Roots([])).size for picture in pictures] == [(8, 6)] * 3
    assert fold_images(read.final_reply) == "See ![it](‹image, 0.1 kB›)."
    assert json.loads(read.calls[1].result)["images"] == [logs.PNG]


def test_a_jpeg_is_found_with_its_slashes_escaped_and_not_inside_a_word():
    body = "9j\\/" + "A" * 60
    assert fold_images(f'a/9j/b "\\/{body}" "/{body}"') == 'a/9j/b "‹image, 0.0 kB›" "‹image, 0.0 kB›"'


async def test_a_cut_off_line_of_an_event_log_is_named_and_appears_once_complete(tmp_path):
    path = write(tmp_path / "a.jsonl", *logs.events())
    whole = path.read_text()
    path.write_text(whole[:-30])
    async with driven(path) as app:
        assert f"a.jsonl:{len(logs.events())}: the line ends in mid-record" in app.state.warnings[0]
        assert len(app.state.task.first.calls) == 3
        path.write_text(whole)
        await app.until(lambda: app.state.task.first.final_reply == logs.REPLY)
        assert app.state.warnings == []


@pytest.mark.parametrize("at", [0, 1])
@pytest.mark.parametrize(
    "lines", [[record(id="a"), record(id="b")], [logs.tau(0), logs.tau(1)]], ids=["native", "tau"]
)
def test_a_broken_line_is_skipped_with_a_warning_and_refused_when_strict(tmp_path, lines, at):
    texts = [json.dumps(line) for line in lines]
    texts.insert(at, '{"id": "c", oops}')
    (tmp_path / "a.jsonl").write_text("\n".join(texts))
    done = m3inspect("convert", tmp_path / "a.jsonl")
    assert (len(done.stdout.splitlines()), f"a.jsonl:{at + 1}: not valid JSON" in done.stderr) == (2, True)
    assert f"a.jsonl:{at + 1}" in m3inspect("convert", tmp_path / "a.jsonl", "--strict", code=2).stderr


def test_nulls_in_a_foreign_log_are_empty(tmp_path):
    messages = [{"role": role, "content": None, "tool_calls": None} for role in ("user", "assistant")]
    for value in (messages, logs.atif() | {"steps": None}, [logs.tau() | {"traj": None}]):
        [read] = inspector.read(logs.save(tmp_path / "a.json", value), strict=True)
        assert (read.question, read.steps, read.final_reply) == ("", (), "")


def test_convert_keeps_unknown_fields_and_surrogates_and_prints_nan_as_valid_json(tmp_path):
    odd = record(call(b="\ud83d") | {"latency": 1}, mine={"x": [1]})
    by_id = logs.save(tmp_path / "a.json", {"t": odd, "u": {"steps": [], "loss": float("nan")}})
    assert m3json("convert", by_id) == [odd, {"id": "u", "steps": [], "loss": "NaN"}]
    assert "became strings in u" in m3inspect("convert", by_id).stderr
    [converted] = m3json(
        "convert", logs.save(tmp_path / "b.json", {"messages": logs.chat(), "mine": "\ud83d"})
    )
    assert converted["mine"] == "\ud83d"


@pytest.mark.parametrize(("gold", "model", "side"), [(2, 1, "gold"), (1, 2, "model")])
def test_a_call_made_twice_on_one_side_makes_one_pair(tmp_path, gold, model, side):
    run = pair(tmp_path, record(*[call(a=1)] * gold), record(*[call(a=1)] * model))
    shown = inspector.show(run, "t")
    assert (len(shown["pairs"]), [miss["side"] for miss in shown["unmatched"]]) == (1, [side])
    scores = inspector.score(run)["aggregate"]
    assert (scores["recall"], scores["precision"]) == (1 / gold, 1 / model)
    assert max(value for name, value in scores.items() if name.endswith("_cov")) <= 1


def test_a_chat_log_s_arguments_are_decoded_and_only_invalid_ones_warn(tmp_path):
    calls = [{"function": {"name": "f", "arguments": text}} for text in ('{"a": 1}', "", '{"a": ')]
    run = open_run(logs.save(tmp_path / "a.json", [{"role": "assistant", "tool_calls": calls}]))
    assert [one.arguments for one in run.trajectory(run.ids["a"]).calls] == [{"a": 1}, {}, '{"a": ']
    assert ["invalid arguments in 1 call" in warning for warning in run.warnings] == [True]


def test_ignored_arguments_leave_the_differences_but_not_the_official_score(tmp_path):
    run = pair(tmp_path, *(record(call(city="Oslo in Norway", request_id=n)) for n in (1, 2)))

    def seen():
        [one] = inspector.show(run, "t", encoder="lexical")["pairs"]
        return [d["path"] for d in one["differences"]], inspector.score(run, encoder="lexical")["aggregate"]

    paths, official = seen()
    (tmp_path / "m3inspect.toml").write_text('ignore_arguments = ["request_id"]')
    assert (paths, seen()) == (["/request_id"], ([], official))


@pytest.mark.parametrize("env", [{"TMUX": "1"}, {"NO_COLOR": "1"}], ids=["tmux", "no colour"])
def test_a_small_plain_terminal_gets_half_blocks_and_words(env):
    answers = {b"\x1b[c": "\x1b[?62;4c"}
    with Terminal(
        command(SLOPPY), env=env | {"M3INSPECT_IMAGES": ""}, size=(80, 24), answers=answers
    ) as terminal:
        terminal.wait_for("no overlap")
        terminal.send("i")
        terminal.wait_for("▀")
        assert b"\x1bP" not in terminal.written


@pytest.mark.parametrize("how", [*SAVES, "cp1252"])
def test_gold_and_run_score_the_same_however_they_are_saved(tmp_path, how):
    gold, model = (record(call(city=f"Zürich, café {n}"), call("s/x"), id=7) for n in (1, 2))
    clean = inspector.score(pair(tmp_path, gold, model), encoder="lexical")["aggregate"]
    as_saved = SAVES.get(how, lambda text: text.encode(how))
    for name, value in (("gold.jsonl", [gold]), ("run.jsonl", model)):
        (tmp_path / name).write_bytes(as_saved(json.dumps(value, indent=1, ensure_ascii=False)))
        assert (
            inspector.score(tmp_path / "run.jsonl", encoder="lexical", encoding="cp1252")["aggregate"]
            == clean
        )


def test_a_file_that_is_not_unicode_asks_for_its_encoding(tmp_path):
    path = logs.save(tmp_path / "a.json", json.dumps(logs.chat(), ensure_ascii=False).encode("cp1252"))
    assert "a.json:1: byte 0xe9 is not UTF-8" in m3inspect("convert", path, code=2).stderr
    assert "`rot13` is no encoding" in m3inspect("convert", path, "--encoding", "rot13", code=2).stderr
    assert m3json("convert", path, "--encoding", "cp1252")[0]["question"] == logs.QUESTION
