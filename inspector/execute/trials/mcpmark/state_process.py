"""Starts `state_program.py` for one trial or one check, and talks to it."""

import io
import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.core.errors import ServiceError, reason
from inspector.core.text.safe_text import one_line
from inspector.execute.servers.entry import without_secrets
from inspector.execute.trials.mcpmark.clone import CloneService
from inspector.execute.trials.scripts import ScriptResult, kept_output

_PROGRAM = Path(__file__).with_name("state_program.py")
_DIED = "the process of its state manager was ended"


class StateProcess:
    """The running program. Creating it starts it, and `close` must follow. Failures raise ServiceError."""

    def __init__(
        self, service: CloneService, request: dict[str, Any], descriptors: Sequence[int] = ()
    ) -> None:
        self.keys = service.keys({})
        self._service = service
        self._replies: dict[str, dict[str, Any]] = {}
        self._reading = threading.Lock()
        try:
            # In a session of its own, so that neither Ctrl-C nor a closed terminal reaches it.
            self._process = subprocess.Popen(
                [service.python, "-P", _PROGRAM],
                cwd=service.root,
                env=service.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                pass_fds=descriptors,
            )
        except OSError as error:
            raise ServiceError(f"{service.python}: {reason(error)}") from None
        self._send({"service": service.name, **request})

    @property
    def is_setting_up(self) -> bool:
        return "started" in self._replies and "set_up" not in self._replies and self._process.poll() is None

    def result(self, step: str) -> dict[str, Any]:
        """Waits for the step's reply."""
        assert self._process.stdout is not None
        with self._reading:
            while step not in self._replies and (line := self._process.stdout.readline()):
                # A line is cut off if the program was killed while writing it.
                with suppress(ValueError):
                    reply = json.loads(line)
                    self._replies[reply["step"]] = reply
        reply = self._replies.get(step, {"error": _DIED})
        if "error" in reply:
            raise ServiceError(one_line(without_secrets(reply["error"], self.keys), 600))
        return reply

    def verify(self, messages: Path) -> ScriptResult:
        started = time.perf_counter()
        self._send({"messages": str(messages)})
        reply = self.result("verify")
        output = io.BytesIO(without_secrets(reply["output"], self.keys).encode("utf-8", "replace"))
        return ScriptResult(reply["exit_code"], kept_output(output), round(time.perf_counter() - started, 3))

    def close(self) -> str:
        """Waits until the state is removed. Returns a warning if that failed, and else an empty string."""
        assert self._process.stdin is not None and self._process.stdout is not None
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.terminate()
        try:
            self.result("clean_up")
        except ServiceError as error:
            if "started" in self._replies:
                return f"MCPMark's clean-up failed, so something may be left in {self._service.name}: {error}"
        finally:
            # If it was killed during the setup, the setup's own programs may still be running.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process.stdout.close()
        return ""

    def _send(self, request: dict[str, Any]) -> None:
        assert self._process.stdin is not None
        # After `close`, writing raises ValueError.
        with suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
