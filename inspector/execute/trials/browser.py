"""The browser environment: Playwright in a new profile, on the task's own pages, served on loopback."""

import json
import os
import shutil
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from inspector.core.errors import ServiceError
from inspector.core.storage.disk import append_lines
from inspector.execute.servers.entry import Server
from inspector.execute.tool_result import json_or_text
from inspector.execute.trials.changes import snapshot_folder
from inspector.execute.trials.environment import TrialState, npm_program
from inspector.execute.trials.folders import TaskFolder

# One name whatever the port, so that the calls of two trials can be compared.
_HOST = "task.test"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
)
_LARGEST_BODY = 1_000_000
_RECEIVED = b"<!doctype html><title>Received</title><h1>Received</h1><a href='/'>Back</a>"


class Browser:
    """The environment of Playwright tasks."""

    def missing_state(self, task: TaskFolder) -> str:
        """A task without pages of its own uses the web."""
        return ""

    def server(self) -> Server:
        named = os.environ.get("M3INSPECT_BROWSER")
        if not (browser := next(filter(None, map(shutil.which, [named] if named else _BROWSERS)), None)):
            raise ServiceError("Chromium was not found. Install it, or name it in M3INSPECT_BROWSER.")
        args = ["--headless", "--isolated", "--executable-path", browser, "--config", "${PLAYWRIGHT_CONFIG}"]
        args += ["--no-sandbox"] if os.geteuid() == 0 else []
        program = npm_program("playwright-mcp", "@playwright/mcp")
        # The profile then goes with the trial, even when the browser is killed.
        return Server("playwright", program, tuple(args), {"TMPDIR": "${TRIAL_DIR}"})

    @asynccontextmanager
    async def fresh(self, task: TaskFolder, work: Path, scratch: Path) -> AsyncIterator[TrialState]:
        pages, config = task.find("site"), scratch / "playwright.json"
        submissions = scratch / "site" / "submissions.jsonl"
        submissions.parent.mkdir()
        submissions.touch()
        env = {"PLAYWRIGHT_CONFIG": str(config), "SITE_SUBMISSIONS": str(submissions)}
        with _serve_site(pages, submissions) if pages else nullcontext() as port:
            args = list(_QUIET)
            if port:
                rules = f"MAP {_HOST} 127.0.0.1:{port}, MAP * ~NOTFOUND"
                args += [f"--host-resolver-rules={rules}", "--no-proxy-server"]
                env["SITE_URL"] = f"http://127.0.0.1:{port}/"
            options = {"browser": {"launchOptions": {"args": args}}, "outputDir": str(work)}
            config.write_text(json.dumps(options))
            guidance = f"The site is at http://{_HOST}/" if port else ""
            yield TrialState(env, partial(snapshot_folder, submissions.parent), guidance)


class _SiteHandler(SimpleHTTPRequestHandler):
    """Answers a GET with one of the pages, and records each POST."""

    timeout = 30

    def __init__(self, *request: Any, pages: Path, submissions: Path) -> None:
        self._submissions = submissions
        with suppress(ConnectionError):
            super().__init__(*request, directory=str(pages))

    def send_head(self) -> Any:
        with suppress(ValueError, OSError, RuntimeError):
            if Path(self.translate_path(self.path)).resolve().is_relative_to(self.directory):
                return super().send_head()
        self.send_error(HTTPStatus.NOT_FOUND)
        return None

    def do_POST(self) -> None:
        length = self.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > _LARGEST_BODY:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
            return
        body = self.rfile.read(int(length)).decode("utf-8", "replace")
        data = _decoded(body, self.headers.get_content_type())
        append_lines(self._submissions, {"version": 1, "path": urlsplit(self.path).path, "data": data})
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(_RECEIVED)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _decoded(body: str, kind: str) -> Any:
    if kind == "application/x-www-form-urlencoded":
        fields = parse_qs(body, keep_blank_values=True)
        return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}
    return json_or_text(body)


@contextmanager
def _serve_site(pages: Path, submissions: Path) -> Iterator[int]:
    """Serves the pages until the block ends, and yields the port."""
    handler = partial(_SiteHandler, pages=pages.resolve(), submissions=submissions)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
