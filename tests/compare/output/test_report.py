"""The HTML report, as headless Chromium builds it."""

import re

import inspector
from tests.browser import page_facts
from tests.compare.runs import trials_run
from tests.support import CAREFUL, CONTROLS, SLOPPY, call, m3inspect, record, write


def test_the_report_leads_with_who_is_ahead_and_why_and_holds_nothing_from_outside(tmp_path, own_tmp):
    m3inspect("compare", CAREFUL, SLOPPY, "--html", tmp_path / "report.html")
    page = page_facts(tmp_path / "report.html", own_tmp)
    assert page["tags"].count("polyline") == 4 and page["matched"] and "no overlap" in page["text"]
    assert len(page["widths"]) >= 12 and all(page["widths"])
    assert len(page["targets"]) == 24 and sum("sloppy" in name for name in page["targets"]) == 12
    assert all(source.startswith(("#", "data:image/")) for source in page["sources"])
    first_words = [heading.split()[0] for heading in page["headings"]]
    assert first_words == ["scripted-careful", "Causes", "Changes", "Measures", "Task", "Tasks", "Thresholds"]
    assert page["examples"] and all(one.startswith("✗ wrong") for one in page["examples"])
    assert "Saved tea.png" in page["text"] and not page["broken_links"]


def test_with_a_task_the_report_holds_all_of_its_trials_and_no_other_task(tmp_path):
    run = trials_run(tmp_path / "run.jsonl", first="PFL", second="F")
    inspector.compare(run, task="first", html=tmp_path / "task.html")
    page = (tmp_path / "task.html").read_text()
    assert page.count("<section") == 3 and "they part here" in page and "second" not in page


def test_a_changed_task_that_a_third_run_lacks_still_has_its_section(tmp_path):
    tasks = {"base": {"a": "P", "b": "P"}, "new": {"a": "P", "b": "F"}, "short": {"a": "P"}}
    inspector.compare(
        [trials_run(tmp_path / f"{name}.jsonl", **own) for name, own in tasks.items()],
        html=tmp_path / "r.html",
    )
    page = (tmp_path / "r.html").read_text()
    assert "base, new and short are level" in page and "checked F" in page
    assert {*re.findall(r'href="#([^"]+)"', page)} <= {*re.findall(r' id="([^"]+)"', page)}


def test_a_script_in_any_field_stays_text(tmp_path, own_tmp):
    used = set()

    def field(name):
        used.add(name)
        return f"""'"></pre></title><script>ran=1</script><svg onload=ran=1>{name}{CONTROLS}\ud83d"""

    def trial(number, value, **more):
        calls = (
            call(field("tool").replace("/", ""), **{field("key"): field(value)}),
            call(field(f"only-{value}").replace("/", "")),
        )
        fields = {
            "type": field("type"),
            "question": field("question"),
            "image": field("image").replace("/", ""),
        }
        return record(*calls, id=field("id"), trial=number, **fields, **more)

    change = {name: field(name) for name in ("path", "kind", "diff", "from")}
    failed = {"final_reply": field("reply"), "verification": {"output": field("output")}, "changes": [change]}
    write(tmp_path / "gold.jsonl", trial(None, "gold"))
    run = write(
        tmp_path / "<svg onload=ran=1>name.jsonl",
        trial(1, "gold", passed=True),
        trial(field("trial"), "model", passed=False, **failed),
        trial(3, "gold", harness_error=field("error")),
    )
    m3inspect("compare", run, "--encoder", "lexical", "--html", tmp_path / "report.html")
    page = page_facts(tmp_path / "report.html", own_tmp)
    assert not page["ran"] and "script" not in page["tags"] and "onload" not in page["attributes"]
    for name in (*used, "name"):
        assert f"<svg onload=ran=1>{name}" in page["text"]
    assert "<script>ran=1</script>" in page["text"] and not set(page["text"]) & set("\x1b\x07\u202e")
