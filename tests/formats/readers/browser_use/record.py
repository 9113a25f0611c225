"""Has browser-use write `history.json`: a scripted model in the real browser, on a page of our own.

Run it where browser-use is installed, with the browser's path: `python record.py /usr/bin/chromium`.
"""

import asyncio
import os
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

HERE = Path(__file__).parent
PAGE = b"""<title>Shop</title><input id="q"><button onclick="document.title = 'Tea: 3 euros'">Find</button>"""


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)


async def main(url):
    os.environ |= dict.fromkeys(
        ("ANONYMIZED_TELEMETRY", "BROWSER_USE_VERSION_CHECK", "BROWSER_USE_CLOUD_SYNC"), "false"
    )
    from browser_use import Agent, Browser
    from browser_use.llm.views import ChatInvokeCompletion

    script = [
        lambda _: [{"navigate": {"url": url}}],
        lambda _: [{"switch": {"tab_id": "none"}}, {"wait": {"seconds": 1}}],
        lambda at: [{"input": {"index": at["input"], "text": "tea"}}, {"click": {"index": at["button"]}}],
        lambda _: [{"done": {"text": "Tea costs 3 euros.", "success": True}}],
    ]

    class Model:
        model = name = model_name = provider = "scripted"
        _verified_api_keys = True

        async def ainvoke(self, messages, output_format=None, **_):
            at = {tag: int(n) for n, tag in re.findall(r"\[(\d+)]<(\w+)", messages[-1].text)}
            said = {"evaluation_previous_goal": "", "memory": "", "next_goal": "Find the price."}
            answer = output_format.model_validate(said | {"action": script.pop(0)(at)})
            return ChatInvokeCompletion(completion=answer, usage=None)

    browser = Browser(
        executable_path=sys.argv[1],
        headless=True,
        chromium_sandbox=False,
        enable_default_extensions=False,
        viewport={"width": 320, "height": 120},
    )
    history = await Agent("What does tea cost?", Model(), browser=browser, use_judge=False).run(max_steps=6)
    history.save_to_file(HERE / "history.json")
    folder = Path(next(filter(None, history.screenshot_paths()))).parent
    shutil.copytree(folder, HERE / "screenshots", dirs_exist_ok=True)


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Page)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    asyncio.run(main(f"http://127.0.0.1:{server.server_port}/"))
