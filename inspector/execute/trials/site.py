"""Serves a task's pages on loopback, and records what is submitted to them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from inspector.core.storage.disk import append_lines
from inspector.execute.tool_result import json_or_text

_LARGEST_BODY = 1_000_000
_RECEIVED = b"<!doctype html><title>Received</title><h1>Received</h1><a href='/'>Back</a>"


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
def serve_site(pages: Path, submissions: Path) -> Iterator[int]:
    """Serves the pages until the block ends, and yields the port."""
    handler = partial(_SiteHandler, pages=pages.resolve(), submissions=submissions)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
