"""The page of one attempt, as headless Chromium builds it."""

import pytest

import inspector
from tests.browser import page_facts
from tests.support import CONTROLS, SLOPPY, call, m3inspect, pair, record, write


def test_the_page_holds_the_diagnosis_notes_boxes_lanes_matrix_and_transcript(samples, own_tmp):
    gold, page = samples / "tasks/gold.jsonl", samples / "finding.html"
    m3inspect(
        "review", gold, "--task", "shelf-prices", "--verdict", "flagged", "--note", "Is the box too wide?"
    )
    m3inspect("show", samples / "sample_runs" / SLOPPY.name, "--task", "shelf-prices", "--html", page)
    seen = page_facts(page, own_tmp)
    assert seen["headings"][0].startswith("✗ wrong at call 1a")
    assert seen["headings"][1:] == ["Notes", "Images", "Film", "Calls", "Similarity matrix", "Transcript"]
    assert "Is the box too wide?" in seen["text"] and "Saved tea.png" in seen["text"]
    [model] = (one for one in inspector.read(SLOPPY) if one.id == "shelf-prices")
    [wanted] = (one for one in inspector.read(gold) if one.id == "shelf-prices")
    for side, trajectory in {"gold": wanted, "model": model}.items():
        # Where Chromium draws each box, in pixels of the image.
        boxes = [[one.arguments[key] for key in ("x1", "y1", "x2", "y2")] for one in trajectory.calls[:2]]
        assert seen["boxes"][side] == [pytest.approx(box, abs=3) for box in boxes]
    assert seen["widths"] and all(seen["widths"]) and not seen["broken_links"]
    assert all(source.startswith(("#", "data:image/")) for source in seen["sources"])
    assert page.stat().st_size < 200_000 and str(samples) not in page.read_text()


def test_any_text_stays_text_and_secrets_are_masked(tmp_path, own_tmp):
    used, secret = set(), "ghp_" + "a1B2" * 9

    def field(name):
        used.add(name)
        return f"""'"></div></title><script>ran=1</script><svg onload=ran=1>{name}{CONTROLS}\ud83d"""

    def attempt(value, **more):
        made = call("s/set", field("result"), **{field("key"): field(value), "token_id": f"{value} {secret}"})
        return record(made, id=field("id"), type=field("type"), question=field("question"), **more)

    turns = [{"after_step": 0, "role": role, "text": field(role)} for role in ("system", "user", "reasoning")]
    checked = {"passed": False, "verification": {"output": field("output")}, "trial": field("trial")}
    run = pair(
        tmp_path, attempt("gold"), attempt("model", turns=turns, final_reply=field("reply"), **checked)
    )
    m3inspect("show", run, "--encoder", "lexical", "--html", tmp_path / "page.html")
    seen = page_facts(tmp_path / "page.html", own_tmp)
    assert not seen["ran"] and "script" not in seen["tags"] and "onload" not in seen["attributes"]
    assert [name for name in used if f"<svg onload=ran=1>{name}" not in seen["text"]] == []
    assert not set(seen["text"]) & set("\x1b\x07\u202e")
    assert secret[:12] not in seen["text"] and "REDACTED" in seen["text"]


def test_a_log_without_gold_gives_its_transcript_and_a_huge_result_is_cut(tmp_path):
    run = write(tmp_path / "log.jsonl", record(call("s/read", "word " * 1_000_000), final_reply="All read."))
    m3inspect("show", run, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "All read." in page and "more characters" in page and len(page) < 50_000


def test_only_an_earlier_page_is_replaced(tmp_path):
    run, page = pair(tmp_path, record(call()), record(call())), tmp_path / "page.html"
    for _ in range(2):
        inspector.show(run, "t", html=page)
    page.write_text("mine")
    for path in (page, run):
        with pytest.raises(inspector.InputError):
            inspector.show(run, "t", html=path)
    assert page.read_text() == "mine"
    inspector.show(run, "t", html=page, force=True)
    assert "✓ right" in page.read_text()


def test_a_flag_has_the_same_colour_in_the_transcript_as_at_the_top(tmp_path):
    run = write(
        tmp_path / "run.jsonl", record(call("s/refund", result="Error: too late"), final_reply="Sorry.")
    )
    m3inspect("show", run, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert '<li class="unsure">' in page and '<div class="entry mistake unsure"' in page
