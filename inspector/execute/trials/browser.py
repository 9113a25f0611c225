"""The browser environment: Playwright in a new profile, on the task's own pages."""

import json
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path

from inspector.core.errors import ServiceError
from inspector.execute.servers.entry import Server
from inspector.execute.trials.changes import snapshot_folder
from inspector.execute.trials.environment import TrialState, npm_program
from inspector.execute.trials.folders import TaskFolder
from inspector.execute.trials.site import serve_site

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
        with serve_site(pages, submissions) if pages else nullcontext() as port:
            args = list(_QUIET)
            if port:
                rules = f"MAP {_HOST} 127.0.0.1:{port}, MAP * ~NOTFOUND"
                args += [f"--host-resolver-rules={rules}", "--no-proxy-server"]
                env["SITE_URL"] = f"http://127.0.0.1:{port}/"
            options = {"browser": {"launchOptions": {"args": args}}, "outputDir": str(work)}
            config.write_text(json.dumps(options))
            guidance = f"The site is at http://{_HOST}/" if port else ""
            yield TrialState(env, partial(snapshot_folder, submissions.parent), guidance)
