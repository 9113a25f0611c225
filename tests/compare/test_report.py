"""The HTML report, as headless Chromium builds it."""

import html
import json
import os
import re
import subprocess

from tests.support import CAREFUL, CONTROLS, SLOPPY, call, m3inspect, program, record, write

# Runs last, in a copy of the report without its policy, so that escaping alone is what is tested.
_PROBE = """<script id="probe">addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const facts = {
    ran: window.ran || false,
    text: document.body.textContent,
    tags: all("*:not(#probe)").map(one => one.localName),
    attributes: all("*").flatMap(one => one.getAttributeNames()),
    sources: all("[src], [href]").map(one => (one.src || one.getAttribute("href")).slice(0, 11)),
    widths: all("img").map(one => one.naturalWidth),
    targets: all(".heat a").map(one => document.querySelector(`${one.hash} h3`).textContent),
    suspects: all(".matrix .suspect").length,
  };
  document.body.innerHTML = "<output></output>";
  document.body.firstChild.textContent = JSON.stringify(facts);
});</script>"""


def seen(report, own_tmp):
    page, policies = re.subn(r'<meta http-equiv="Content-Security-Policy"[^>]*>', "", report.read_text())
    assert policies == 1
    (copy := own_tmp / "copy.html").write_text(page + _PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        program("chromium"),
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={own_tmp}/profile",
    ]
    command.append("--host-resolver-rules=MAP * ~NOTFOUND")
    dom = subprocess.run([*command, copy.as_uri()], capture_output=True, text=True, timeout=180).stdout
    return json.loads(html.unescape(re.search("<output>(.*)</output>", dom, re.DOTALL)[1]))


def test_the_report_holds_plots_matrices_images_and_differences_and_nothing_from_outside(tmp_path, own_tmp):
    m3inspect("compare", CAREFUL, SLOPPY, "--html", tmp_path / "report.html")
    page = seen(tmp_path / "report.html", own_tmp)
    assert page["tags"].count("polyline") == 4 and page["suspects"] and "boxes overlap 0%" in page["text"]
    assert len(page["widths"]) >= 12 and all(page["widths"])
    assert len(page["targets"]) == 24 and sum("sloppy" in name for name in page["targets"]) == 12
    assert all(source.startswith(("#", "data:image/")) for source in page["sources"])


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
    page = seen(tmp_path / "report.html", own_tmp)
    assert not page["ran"] and "script" not in page["tags"] and "onload" not in page["attributes"]
    for name in (*used, "name"):
        assert f"<svg onload=ran=1>{name}" in page["text"]
    assert "<script>ran=1</script>" in page["text"] and not set(page["text"]) & set("\x1b\x07\u202e")
