"""`m3inspect doctor`."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import click
from rich.text import Text

from inspector.align.encoders.choice import choose_encoder
from inspector.cli.options import rules as option_rules
from inspector.cli.options import serving
from inspector.cli.options.common import FILE, RunOptions, encoder_option, json_option, unaligned_run_options
from inspector.cli.output import print_all, print_json, progress_bar
from inspector.core.errors import InspectorError
from inspector.core.settings import FILE_NAME, Settings, load_settings
from inspector.core.storage.cache import Cache
from inspector.core.storage.crash_log import report_crash
from inspector.core.text import signs
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import counted, one_line
from inspector.execute.servers.config_file import load_servers
from inspector.execute.servers.consent import is_trusted
from inspector.judge.judges import HOW_TO_ADD, judges_of

_SIGNS = {
    "ok": (signs.RIGHT, TERMINAL.strong),
    "note": (signs.NOT_COUNTED, TERMINAL.muted),
    "failed": (signs.WRONG, TERMINAL.bad),
}
_NO_CONSENT = "not tried, because the settings were only found; --yes tries it"


class DoctorCheck(NamedTuple):
    """One line of the report."""

    name: str
    status: Literal["ok", "note", "failed"]
    message: str


@click.command("doctor")
@click.argument("run", type=FILE, required=False)
@serving.yes_option
@unaligned_run_options
@encoder_option
@json_option
def command(run: Path | None, yes: bool, options: RunOptions, as_json: bool) -> int:
    """Check a run's gold, the encoder, images, servers and models. Exit 1 if any fails.

    Each model gets up to five short requests: a plain one, a tool call with its result, and an image.
    """
    if run is None:
        option_rules.warn_unused("without a run", "--gold", "--pair-by", "--format", "--encoding", "--strict")
    checks = [
        *_guarded("gold", lambda: _files(run, options)),
        *_guarded("encoder", lambda: [_encoder(options.encoder)]),
        *_guarded("cache", lambda: [_cache()]),
        *_guarded("images", lambda: [_images()]),
        *_guarded("settings", lambda: _settings(run, options.config, yes)),
    ]
    if as_json:
        print_json([check._asdict() for check in checks])
    else:
        width = max(len(one_line(check.name, 30)) for check in checks)
        lines = (
            Text.assemble(
                _SIGNS[status], (f" {one_line(name, 30):<{width}}  ", "bold"), one_line(message, 1000)
            )
            for name, status, message in checks
        )
        print_all(lines, wrap=False)
    return int(any(check.status == "failed" for check in checks))


def _guarded(name: str, check: Callable[[], Iterable[DoctorCheck]]) -> Iterator[DoctorCheck]:
    """Whatever goes wrong in a check is one failed line, and the other checks go on."""
    try:
        yield from check()
    except click.Abort:
        raise
    except Exception as error:
        yield _failure(name, error)


def _failure(name: str, error: Exception) -> DoctorCheck:
    return DoctorCheck(
        name, "failed", str(error) if isinstance(error, InspectorError) else report_crash(error)
    )


def _files(run: Path | None, options: RunOptions) -> Iterator[DoctorCheck]:
    if run is None:
        yield DoctorCheck("gold", "note", "name a run to see which gold it gets")
        return
    workspace = options.open([run])
    for file in workspace.runs:
        yield DoctorCheck("run", "ok", f"{file.path}: {file.format}, {counted(len(file.ids), 'task')}")
    gold = workspace.require_gold()
    yield DoctorCheck(
        "gold", "ok", f"{gold.path} ({workspace.gold_origin}), {counted(len(gold.ids), 'task')}"
    )
    yield from (DoctorCheck("reading", "note", warning) for warning in workspace.warnings())


def _encoder(name: str | None) -> DoctorCheck:
    encoder = choose_encoder(name)
    with progress_bar() as progress:
        [embedding] = encoder.embed(["{}"], progress)
    return DoctorCheck("encoder", "ok", f"{encoder.name}, {len(embedding.vector) // 4} dimensions")


def _cache() -> DoctorCheck:
    cache = Cache()
    cache.put("chunks", {b"doctor": (token := os.urandom(8))})
    if cache.get("chunks", [b"doctor"]).get(b"doctor") == token:
        return DoctorCheck("cache", "ok", str(cache.path))
    return DoctorCheck(
        "cache", "note", f"{cache.path} cannot be written, which costs time; M3INSPECT_CACHE_DIR moves it"
    )


def _images() -> DoctorCheck:
    if not sys.stdout.isatty():
        return DoctorCheck("images", "note", "not checked, because this is no terminal")
    from inspector.tui.graphics import probe_graphics

    if graphics := probe_graphics():
        return DoctorCheck("images", "ok", f"{graphics.protocol} graphics")
    return DoctorCheck(
        "images", "note", "half blocks; sharp images need sixel or kitty graphics, outside tmux"
    )


def _settings(run: Path | None, config: Path | None, yes: bool) -> Iterator[DoctorCheck]:
    settings = load_settings(run or Path(FILE_NAME), config)
    yield (
        DoctorCheck("settings", "ok", str(settings.path))
        if settings.path
        else DoctorCheck("settings", "note", f"no {FILE_NAME}")
    )
    judges = [judge.name for judge in judges_of(settings) if judge.settings]
    yield (
        DoctorCheck("judges", "ok", ", ".join(judges))
        if judges
        else DoctorCheck("judges", "note", f"rules only. {HOW_TO_ADD}")
    )
    yield from serving.run_interruptibly(_services(settings.with_consent() if yes else settings))


async def _services(settings: Settings) -> list[DoctorCheck]:
    async def guarded(name: str, check: Awaitable[list[DoctorCheck]]) -> list[DoctorCheck]:
        try:
            return await check
        except Exception as error:
            return [_failure(name, error)]

    servers = load_servers(settings)
    found = [DoctorCheck("pass_env", "note", warning) for warning in serving.unset_variables(settings)]
    found += [
        DoctorCheck(f"server {name}", "failed", f"left out: {why}") for name, why in servers.unusable.items()
    ]
    jobs = [guarded(f"server {one.name}", _server(settings, one.name)) for one in servers.usable]
    jobs += [guarded(f"model {name}", _model(settings, name)) for name in settings.models]
    return found + [check for checks in await asyncio.gather(*jobs) for check in checks]


async def _server(settings: Settings, name: str) -> list[DoctorCheck]:
    from inspector.execute.host import Host

    if not is_trusted(settings):
        return [DoctorCheck(f"server {name}", "note", _NO_CONSENT)]
    warnings: list[str] = []
    async with Host.from_settings(settings, warnings.append) as host:
        started = DoctorCheck(f"server {name}", "ok", counted(len(await host.tools([name])), "tool"))
    return [started, *(DoctorCheck(f"server {name} warning", "note", warning) for warning in warnings)]


async def _model(settings: Settings, name: str) -> list[DoctorCheck]:
    from inspector.execute.model_probe import probe_model

    if not is_trusted(settings, [name], servers=False):
        return [DoctorCheck(f"model {name}", "note", _NO_CONSENT)]
    return [
        DoctorCheck(f"model {name}" + ("" if subject == "model" else f" {subject}"), status, message)
        async for subject, status, message in probe_model(name, settings.models[name])
    ]
