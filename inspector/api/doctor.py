"""`doctor`: tries the files, the encoder, the cache, the servers and the models."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from inspector.align.encoders.choice import choose_encoder
from inspector.align.encoders.encoder import Progress
from inspector.core.errors import InspectorError
from inspector.core.settings import FILE_NAME, Settings, load_settings
from inspector.core.storage.cache import Cache
from inspector.core.storage.crash_log import report_crash
from inspector.core.text.safe_text import counted
from inspector.execute.servers.config_file import load_servers, unset_variables
from inspector.execute.servers.consent import is_trusted
from inspector.judge.judges import HOW_TO_ADD, judges_of
from inspector.workspace.workspace import Workspace

_NO_CONSENT = "not tried, because the settings were only found; --yes tries it"


class DoctorCheck(NamedTuple):
    """One line of the report."""

    name: str
    status: Literal["ok", "note", "failed"]
    message: str


class Checkup(list[DoctorCheck]):
    """The checks made so far."""

    def ok(self, name: str, message: str) -> None:
        self.append(DoctorCheck(name, "ok", message))

    def note(self, name: str, *messages: str) -> None:
        self.extend(DoctorCheck(name, "note", message) for message in messages)

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        """Whatever goes wrong in a check is one failed line, and the other checks go on."""
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, InspectorError) else report_crash(error)
            self.append(DoctorCheck(name, "failed", cause))

    def files(self, workspace: Workspace) -> None:
        for file in workspace.runs:
            self.ok("run", f"{file.path}: {file.format}, {counted(len(file.ids), 'task')}")
        gold = workspace.require_gold()
        self.ok("gold", f"{gold.path} ({workspace.gold_origin}), {counted(len(gold.ids), 'task')}")
        self.note("reading", *workspace.warnings())

    def encoder(self, name: str | None, progress: Progress) -> None:
        encoder = choose_encoder(name)
        [embedding] = encoder.embed(["{}"], progress)
        self.ok("encoder", f"{encoder.name}, {len(embedding.vector) // 4} dimensions")

    def cache(self) -> None:
        cache = Cache()
        cache.put("chunks", {b"doctor": (token := os.urandom(8))})
        if cache.get("chunks", [b"doctor"]).get(b"doctor") == token:
            self.ok("cache", str(cache.path))
        else:
            self.note(
                "cache", f"{cache.path} cannot be written, which costs time; M3INSPECT_CACHE_DIR moves it"
            )

    async def settings(self, run: Path | None, config: Path | None, yes: bool) -> None:
        """With the servers and models that they name, all tried at once."""
        with self.trying("settings"):
            settings = load_settings(run or Path(FILE_NAME), config)
            if settings.path:
                self.ok("settings", str(settings.path))
            else:
                self.note("settings", f"no {FILE_NAME}")
            if judges := [judge.name for judge in judges_of(settings) if judge.settings]:
                self.ok("judges", ", ".join(judges))
            else:
                self.note("judges", f"rules only. {HOW_TO_ADD}")
            settings = settings.with_consent() if yes else settings
            servers = load_servers(settings)
            self.note("pass_env", *unset_variables(settings))
            for name, why in servers.unusable.items():
                self.append(DoctorCheck(f"server {name}", "failed", f"left out: {why}"))
            jobs = [_server(settings, one.name) for one in servers.usable]
            for checks in await asyncio.gather(*jobs, *(_model(settings, name) for name in settings.models)):
                self.extend(checks)


async def _server(settings: Settings, name: str) -> Checkup:
    from inspector.execute.host import Host

    found, title = Checkup(), f"server {name}"
    with found.trying(title):
        if not is_trusted(settings):
            return Checkup([DoctorCheck(title, "note", _NO_CONSENT)])
        warnings: list[str] = []
        async with Host.from_settings(settings, warnings.append) as host:
            tools = await host.tools([name])
        found.ok(title, counted(len(tools), "tool"))
        found.note(f"{title} warning", *warnings)
    return found


async def _model(settings: Settings, name: str) -> Checkup:
    from inspector.execute.model_probe import probe_model

    found, title = Checkup(), f"model {name}"
    with found.trying(title):
        if not is_trusted(settings, [name], servers=False):
            return Checkup([DoctorCheck(title, "note", _NO_CONSENT)])
        async for subject, status, message in probe_model(name, settings.models[name]):
            found.append(DoctorCheck(title if subject == "model" else f"{title} {subject}", status, message))
    return found
