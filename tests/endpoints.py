"""Chat endpoints on loopback: a scripted one, and real small models."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@dataclass
class Request:
    body: dict
    headers: dict
    path: str = ""

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        return "\n".join(part["text"] for part in self._parts() if part["type"] == "text")

    @property
    def images(self):
        """Their data URIs."""
        return [part["image_url"]["url"] for part in self._parts() if part["type"] == "image_url"]

    @property
    def turn(self):
        """How many times the assistant has spoken."""
        return sum(message["role"] == "assistant" for message in self.messages)

    def _parts(self):
        for content in (message["content"] or "" for message in self.messages):
            yield from content if isinstance(content, list) else [{"type": "text", "text": content}]


@dataclass
class Answer:
    """`calls` are native: a name, and a value or raw text. Another status makes `text` an error."""

    text: str = ""
    calls: list = field(default_factory=list)
    status: int = 200
    delay: float = 0
    headers: dict = field(default_factory=dict)
    raw: str | None = None
    """The whole body, in place of a well-formed one."""
    tokens: tuple = (100, 10)
    finish_reason: str = "stop"

    def body(self):
        if self.raw is not None:
            return self.raw
        if self.status != 200:
            return json.dumps({"error": {"message": self.text}})
        message = {"role": "assistant", "content": self.text}
        for n, (name, arguments) in enumerate(self.calls):
            function = {
                "name": name,
                "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
            }
            message.setdefault("tool_calls", []).append(
                {"id": f"c{n}", "type": "function", "function": function}
            )
        usage = dict(zip(("prompt_tokens", "completion_tokens"), self.tokens, strict=True))
        return json.dumps(
            {"choices": [{"message": message, "finish_reason": self.finish_reason}], "usage": usage}
        )


def in_turn(*answers):
    """A handler that gives each conversation these answers in order, and then the last one again."""
    return lambda request: answers[min(request.turn, len(answers) - 1)]


class ScriptedEndpoint(ThreadingHTTPServer):
    """`handler` takes a Request, on a thread of its own, and gives an Answer or a text."""

    request_queue_size = 256

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.handler = handler
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.counting = threading.Lock()
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        server, body = (
            self.server,
            json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}"),
        )
        request = Request(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        with server.counting:
            server.requests.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            answer = server.handler(request)
            answer = Answer(answer) if isinstance(answer, str) else answer
            server.closing.wait(answer.delay)
        finally:
            with server.counting:
                server.in_flight -= 1
        data = answer.body().encode()
        self.send_response(answer.status)
        headers = {"content-type": "application/json", "content-length": len(data), "retry-after-ms": 1}
        for name, value in (headers | answer.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted():
    """Starts a ScriptedEndpoint for a handler."""
    with ExitStack() as stack:
        yield lambda handler: stack.enter_context(ScriptedEndpoint(handler))


@pytest.fixture
def dead_url():
    """An address on a port that is held, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def model_table(name, base_url, **values):
    """`[models.NAME]` as TOML."""
    values = {"model": name, "base_url": base_url, **values}
    return f"[models.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, log, env=None):
    """Runs a program, from when it listens on the port."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | (env or {}))
    try:
        deadline = time.monotonic() + 240
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                break
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield process
    finally:
        # `transformers serve` keeps each model in a process of its own.
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def local_models(tmp_path_factory):
    """The base URL of `transformers serve`, which loads the model that a request names."""
    if not (program := Path(sys.executable).with_name("transformers")).exists():
        pytest.skip("transformers is not installed")
    port = free_port()
    # The models' own number format is twice as fast where the processor has it, and far slower elsewhere.
    processor = Path("/proc/cpuinfo")
    dtype = "bfloat16" if processor.exists() and "avx512_bf16" in processor.read_text() else "float32"
    command = [program, *f"serve --host 127.0.0.1 --port {port} --device cpu --dtype {dtype}".split()]
    with serving(command, port, tmp_path_factory.mktemp("models") / "log"):
        yield f"http://127.0.0.1:{port}/v1"


@pytest.fixture(scope="session")
def vision_model(tmp_path_factory):
    """The folder of the real vision model, set to read an image as 5 tiles. As published, it reads 17."""
    from huggingface_hub import snapshot_download

    published = snapshot_download(VISION_MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    folder = shutil.copytree(published, tmp_path_factory.mktemp("vision") / "model", copy_function=os.symlink)
    settings = json.loads((file := folder / "preprocessor_config.json").read_text())
    file.unlink()
    file.write_text(json.dumps(settings | {"size": {"longest_edge": 1024}}))
    return str(folder)
