"""Opens a page in headless Chromium, and tells what the browser made of it."""

import html
import json
import os
import re
import subprocess

from tests.support import program

# Runs last, in a copy of the page without its policy, so that escaping alone is what is tested.
_PROBE = """<script id="probe">addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const facts = {
    ran: window.ran || false,
    text: document.body.textContent,
    tags: all("*:not(#probe)").map(one => one.localName),
    attributes: all("*").flatMap(one => one.getAttributeNames()),
    sources: all("[src], [href]").map(one => (one.src || one.getAttribute("href")).slice(0, 11)),
    widths: all("img").map(one => one.naturalWidth),
    headings: all("h1, h2").map(one => one.textContent.trim()),
    broken_links: all("a").filter(one => !document.getElementById(one.hash.slice(1))).length,
    examples: all(".causes a").map(one => document.querySelector(`${one.hash} .headline`).textContent),
    boxes: Object.fromEntries(["gold", "model"].map(side => [side, all(`div.shot .${side} rect`).map(one => {
      const image = one.closest(".shot").querySelector("img");
      const [box, frame] = [one, image].map(shown => shown.getBoundingClientRect());
      const edges = [box.left - frame.x, box.top - frame.y, box.right - frame.x, box.bottom - frame.y];
      return edges.map(edge => edge * image.naturalWidth / frame.width);
    })])),
    targets: all(".heat a").map(one => document.querySelector(`${one.hash} h3`).textContent),
    matched: all(".matrix td b").length,
  };
  document.body.innerHTML = "<output></output>";
  document.body.firstChild.textContent = JSON.stringify(facts);
});</script>"""


def page_facts(report, own_tmp):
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
