"""Holds one trial's state manager. It runs in MCPMark's Python, so it imports nothing of ours.

Requests and replies are lines of JSON. The first request describes the trial, and a second asks for the
verification. When the requests end, for whatever reason, it cleans up.
"""

import asyncio
import importlib
import json
import logging
import os
import select
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

Message = dict[str, Any]

_LONGEST_TIMER = 100_000_000


class Interrupted(BaseException):
    """Not an Exception, which MCPMark's managers would catch."""


class Channel:
    """The requests and replies. What MCPMark prints may hold keys, and is discarded."""

    def __init__(self) -> None:
        self._requests, self._replies, self._screen = os.fdopen(os.dup(0), "rb"), os.dup(1), os.dup(2)
        self._nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(self._nothing, descriptor)
        self.is_stopped = self._may_interrupt = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._stop)

    def request(self) -> Message | None:
        line = self._requests.readline()
        return json.loads(line) if line.endswith(b"\n") and not self.is_stopped else None

    def reply(self, step: str, content: Message) -> bool:
        """False if m3inspect is gone."""
        line = json.dumps({"step": step, **content}, default=str).encode() + b"\n"
        try:
            while line:
                line = line[os.write(self._replies, line) :]
        except BrokenPipeError:
            return False
        return True

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Raises Interrupted in the block when the program is stopped or m3inspect is gone."""
        self._may_interrupt, done = True, threading.Event()

        def watch() -> None:
            # No request comes meanwhile, so anything to read is the end.
            while not done.wait(0.1):
                if select.select([self._requests], [], [], 0)[0]:
                    os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            self._may_interrupt = False
            done.set()

    def warn(self, text: str) -> None:
        with suppress(OSError):
            os.write(self._screen, f"warning: {text}\n".encode())

    def _stop(self, *_: object) -> None:
        """Ends the requests. A setup goes on, since a manager cannot undo one that stopped half-way."""
        self.is_stopped = True
        os.dup2(self._nothing, self._requests.fileno())
        if self._may_interrupt:
            self._may_interrupt = False
            raise Interrupted("it was stopped")


class LoggedErrors(logging.Handler):
    """A manager that fails returns False, and gives the reason only in its log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._records: list[logging.LogRecord] = []
        logging.getLogger().addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._records.append(record)

    def require(self, action: Callable[[Any], object], task: Any) -> None:
        self._records.clear()
        if not action(task):
            errors = [one for one in self._records if one.levelno >= logging.ERROR] or self._records
            raise Interrupted(
                "; ".join(one.getMessage().lstrip("|✗❌ ") for one in errors) or "it gave no reason"
            )


class EvaluatorTrial:
    """One trial, in the order of MCPMark's evaluator."""

    def __init__(self, request: Message, channel: Channel) -> None:
        self._request, self._channel, self._log = request, channel, LoggedErrors()
        self._service = request["service"]
        self.state: Any = None

    def check(self) -> Message:
        """Finds what is missing, and contacts no service."""
        factory = self._import()
        try:
            factory.create_service_config(self._service)
        except ValueError:
            required = [one["env_var"] for one in self._options if one.get("required")]
            if not (unset := [name for name in required if name not in os.environ]):
                raise
            return {"unset": unset}
        return {"missing": [package for package in self._request["packages"] if not find_spec(package)]}

    def set_up(self) -> Message:
        factory = self._import()
        # Not every task manager takes the suite as an argument.
        self._tasks.task_suite, folder = self._request["suite"], Path(self._request["folder"])
        found = (
            one
            for one in self._tasks.discover_all_tasks()
            if folder.samefile(one.task_instruction_path.parent)
        )
        self._task = next(found, None)
        if self._task is None:
            raise Interrupted(f"its task manager does not list {folder}")
        state = factory.create_state_manager(self._service)
        if self._channel.is_stopped or not self._channel.reply("started", {}):
            raise Interrupted("it was stopped")
        self.state, before = state, dict(os.environ)
        self._log.require(state.set_up, self._task)
        self._start_standby()
        config = state.get_service_config_for_agent()
        return {
            "prompt": self._tasks.get_task_instruction(self._task),
            "config": config,
            "env": _changed(os.environ, before),
            "server": self._server(config) if self._request["needs_server"] else None,
        }

    def verify(self, messages: str) -> Message:
        self.state.set_verification_environment(messages)
        # GitHub's manager may have fallen back on the token's own account, and does not tell the scripts.
        if owner := getattr(self.state, "eval_org", None):
            os.environ["GITHUB_EVAL_ORG"] = owner
        try:
            with self._channel.interruptible():
                ran = self._tasks.run_verification(self._task)
        except subprocess.TimeoutExpired:
            return {"exit_code": None, "output": ""}
        return {"exit_code": ran.returncode, "output": ran.stdout + ran.stderr}

    def clean_up(self) -> Message:
        self._log.require(self.state.clean_up, self._task)
        # The browser's managers leave this to their destructors.
        getattr(self.state, "close_all", lambda: None)()
        return {}

    def perform(self, step: str, action: Callable[..., Message], *values: Any) -> bool:
        """Replies with the step's result or error, and says whether it succeeded."""
        signal.setitimer(signal.ITIMER_REAL, min(self._request["timeout"], _LONGEST_TIMER))
        try:
            content = action(*values)
        except Interrupted as error:
            content = {"error": str(error)}
        except (Exception, SystemExit) as error:
            content = {"error": f"{type(error).__name__}: {error}"}
        signal.setitimer(signal.ITIMER_REAL, 0)
        if not self._channel.reply(step, content) and step == "clean_up" and "error" in content:
            self._channel.warn(f"MCPMark's clean-up failed, so something may be left in {self._service}.")
        return "error" not in content

    def finish(self) -> None:
        """Cleans up, and then ends every process of the trial, this one included."""
        try:
            if self.state is not None:
                self.perform("clean_up", self.clean_up)
        finally:
            os.killpg(0, signal.SIGKILL)

    def _import(self) -> Any:
        factory = importlib.import_module("src.factory").MCPServiceFactory
        definition = importlib.import_module("src.services").get_service_definition(self._service)
        self._options = definition["config_schema"].values()
        # The scripts read these variables without the managers' defaults, and would fail a right attempt.
        for option in self._options:
            if option.get("default") is not None:
                os.environ.setdefault(option["env_var"], str(option["default"]))
        if self._request["needs_server"]:
            self._agent = importlib.import_module("src.agents").AGENT_REGISTRY["mcpmark"]
        self._tasks = factory.create_task_manager(self._service)
        return factory

    def _server(self, config: Message) -> Message:
        """The server that MCPMark's agent would start. The agent itself does not run."""
        agent = self._agent("", "", "", self._service, service_config=config)
        server = asyncio.run(agent._create_mcp_server())
        if hasattr(server, "url"):
            return {"url": server.url, "headers": server.headers}
        command, args, env = server.params.command, server.params.args, server.params.env
        return {"command": shutil.which(command) or command, "args": args, "env": _changed(env, os.environ)}

    def _start_standby(self) -> None:
        """Only the manager's memory says what to remove, so a copy of this process waits for its death."""
        dead, alive = os.pipe()
        if os.fork() == 0:
            os.close(alive)
            os.read(dead, 1)
            self.finish()


def _changed(now: Any, before: Any) -> dict[str, str]:
    return {name: value for name, value in now.items() if before.get(name) != value}


def main() -> None:
    # `finish` ends the process group, which must be this program's own.
    if os.getpgrp() != os.getpid():
        sys.exit("m3inspect starts this program.")
    channel = Channel()
    if (request := channel.request()) is None:
        return

    def time_out(*_: object) -> None:
        raise Interrupted(f"it did not end within {request['timeout']:g} s, the `timeout` of [mcpmark]")

    signal.signal(signal.SIGALRM, time_out)
    trial = EvaluatorTrial(request, channel)
    try:
        if request["step"] == "check":
            trial.perform("check", trial.check)
        elif trial.perform("set_up", trial.set_up):
            while asked := channel.request():
                trial.perform("verify", trial.verify, asked["messages"])
    finally:
        trial.finish()


if __name__ == "__main__":
    main()
