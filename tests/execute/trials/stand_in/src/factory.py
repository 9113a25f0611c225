"""A stand-in for MCPMark's factory. A page or repository is a file in the clone's folder `remote`.

A file in the clone, such as `setup-waits`, brings on a fault.
"""

import logging
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from src.services import get_service_definition

log = logging.getLogger(__name__)
REMOTE = Path("remote")


class States:
    """Like the real ones, it destroys what it finds, and only its memory says what it made."""

    def __init__(self, service, key):
        self.service, self.key, self.made = service, key, None
        if service == "github":
            self.eval_org = "own-account"

    def set_up(self, task):
        print("signing in with", self.key)
        print("signing in with", self.key, file=sys.stderr)
        if Path("setup-fails").exists():
            log.error("| ✗ the key %s was refused", self.key)
            return False
        for old in REMOTE.iterdir():
            old.unlink()
        self.made = REMOTE / f"{self.service}-{secrets.token_hex(4)}"
        self.made.write_text("new")
        while Path("setup-waits").exists():
            time.sleep(0.02)
        task.state = self.made.name
        return True

    def get_service_config_for_agent(self):
        return {"key": self.key, "state": self.made.absolute()}

    def set_verification_environment(self, messages):
        os.environ["MCP_MESSAGES"] = messages
        if self.service == "github":
            os.environ["MCP_GITHUB_TOKEN"] = self.key

    def clean_up(self, task):
        if Path("cleanup-fails").exists():
            log.error("%s may not delete", self.key)
            return False
        if self.made:
            self.made.unlink()
        return True


class Tasks:
    def __init__(self, service):
        self.service, self.task_suite = service, "standard"

    def discover_all_tasks(self):
        found = Path("tasks", self.service, self.task_suite).glob("*/*/description.md")
        return [SimpleNamespace(task_instruction_path=path) for path in found]

    def get_task_instruction(self, task):
        start = f"Work in {task.state}.\n\n" if self.service == "github" else ""
        return f"{start}{task.task_instruction_path.read_text()}\n\nAsk nothing."

    def run_verification(self, task):
        command = [sys.executable, task.task_instruction_path.with_name("verify.py")]
        command += [task.state] if self.service == "notion" else []
        seconds = 0.2 if Path("verify-is-brief").exists() else 300
        return subprocess.run(command, capture_output=True, text=True, timeout=seconds)


class MCPServiceFactory:
    create_task_manager = Tasks

    @staticmethod
    def create_service_config(service):
        if (name := get_service_definition(service)["config_schema"]["key"]["env_var"]) not in os.environ:
            raise ValueError("no key")
        return os.environ[name].split(",")[0]

    @classmethod
    def create_state_manager(cls, service):
        return States(service, cls.create_service_config(service))
