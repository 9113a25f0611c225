"""Passes messages, unchanged, between a client on standard input and output and its MCP server."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from inspector.core.errors import InputError, reason

if TYPE_CHECKING:
    import httpx2

    from inspector.execute.recording.recorder import Recorder

_SESSION, _PROTOCOL = "mcp-session-id", "mcp-protocol-version"
_PROTOCOL_IN_META = "io.modelcontextprotocol/protocolVersion"
_INTERNAL_ERROR = -32603
_LARGEST_EVENT = 256 * 1024 * 1024
_WRITING = threading.Lock()


def relay_program(command: Sequence[str], make_recorder: Callable[[], "Recorder"]) -> int:
    """Returns the server's exit code. The server starts first, so that it need not wait for the recorder."""
    try:
        program = [shutil.which(command[0]) or command[0], *command[1:]]
        server = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except OSError as error:
        raise InputError(f"cannot start {command[0]}: {reason(error)}.") from None
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: server.terminate())
    recorder = make_recorder()

    def pass_requests() -> None:
        assert server.stdin
        # A thread that is still inside sys.stdin would make Python abort as it exits.
        with suppress(OSError), server.stdin, open(sys.stdin.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                recorder.from_client(line)
                server.stdin.write(line)
                server.stdin.flush()

    threading.Thread(target=pass_requests, daemon=True).start()
    for line in server.stdout or ():
        _to_client(line, recorder)
    recorder.close()
    return code if (code := server.wait()) >= 0 else 128 - code


class HttpRelay:
    """Fronts a server on MCP's Streamable HTTP transport. Requests have threads, so that they overlap."""

    def __init__(self, url: str, headers: Mapping[str, str], recorder: "Recorder") -> None:
        import httpx2

        accept = {"accept": "application/json, text/event-stream", "content-type": "application/json"}
        self._http = httpx2.Client(headers=accept | dict(headers), timeout=httpx2.Timeout(30, read=None))
        self._url, self._recorder = url, recorder

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        waiting: list[threading.Thread] = []
        try:
            for line in filter(bytes.strip, sys.stdin.buffer):
                self._recorder.from_client(line)
                message = _object_in(line)
                if "id" in message and message.get("method") not in (None, "initialize"):
                    thread = threading.Thread(target=self._post, args=[line, message], daemon=True)
                    waiting = [*filter(threading.Thread.is_alive, waiting), thread]
                    thread.start()
                else:
                    self._post(line, message)
                if message.get("method") == "notifications/initialized":
                    threading.Thread(target=self._listen, daemon=True).start()
            for thread in waiting:
                thread.join(timeout=1)
        finally:
            self._recorder.close()
            if _SESSION in self._http.headers:
                with suppress(Exception):
                    self._http.delete(self._url, timeout=2)

    def _post(self, line: bytes, message: dict[str, Any]) -> None:
        problem = "the server closed the connection without an answer"
        try:
            with self._http.stream(
                "POST", self._url, content=line, headers=_headers_for(message)
            ) as response:
                if session := response.headers.get(_SESSION):
                    self._http.headers[_SESSION] = session
                if self._pass_on(response, message):
                    return
                problem = f"HTTP {response.status_code}" if not response.is_success else problem
        except Exception as error:  # The client must hear of any failure, or it would wait for ever.
            problem = reason(error)
        if "id" in message and "method" in message:
            error_body = {"code": _INTERNAL_ERROR, "message": f"the MCP server failed: {problem}"}
            answer = {"jsonrpc": "2.0", "id": message["id"], "error": error_body}
            _to_client(json.dumps(answer).encode() + b"\n", self._recorder)

    def _listen(self) -> None:
        """The stream for what the server sends unasked, which it need not offer."""
        with suppress(Exception), self._http.stream("GET", self._url) as response:
            self._pass_on(response, {})

    def _pass_on(self, response: "httpx2.Response", request: dict[str, Any]) -> bool:
        """Whether the request got its answer."""
        import httpx2

        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        events = (event.data.encode() for event in httpx2.EventSource(response, _LARGEST_EVENT))
        for data in events if is_stream else [response.read()]:
            message = _object_in(data)
            is_answer = "method" not in message and "id" in request and message.get("id") == request["id"]
            if is_answer and request.get("method") == "initialize" and "result" in message:
                self._http.headers[_PROTOCOL] = message["result"]["protocolVersion"]
            if is_answer or (response.is_success and "method" in message):
                # Outside its strings, where it cannot stand, a line break means nothing in JSON.
                _to_client(b" ".join(data.splitlines()) + b"\n", self._recorder)
            if is_answer:
                return True
        return False


def _headers_for(message: dict[str, Any]) -> dict[str, str]:
    """A client that has no handshake names its protocol in each request, and HTTP must repeat that."""
    parameters = message.get("params") or {}
    if not (version := (parameters.get("_meta") or {}).get(_PROTOCOL_IN_META)):
        return {}
    from mcp.shared.inbound import NAME_BEARING_METHODS, encode_header_value

    name = parameters.get(NAME_BEARING_METHODS.get(message["method"], ""))
    named = {"mcp-name": encode_header_value(name)} if name else {}
    return {_PROTOCOL: version, "mcp-method": message["method"]} | named


def _object_in(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return value if isinstance(value := json.loads(data), dict) else {}
    return {}


def _to_client(line: bytes, recorder: "Recorder") -> None:
    recorder.from_server(line)
    with _WRITING, suppress(OSError):
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
