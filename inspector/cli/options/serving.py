"""The options, the consent and the clean stop of the commands that start servers or ask models."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from inspector.cli.options.common import FILE
from inspector.cli.output import ON_STDERR, note, warn
from inspector.core.errors import InputError
from inspector.core.jsontext import compact
from inspector.core.schemas import save_schemas
from inspector.core.settings import FILE_NAME, Settings, load_settings
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call, ToolSchema
from inspector.execute.servers.config_file import load_servers, unset_variables
from inspector.execute.servers.consent import needs_consent, remember_consent, require_trust

T = TypeVar("T")

config_option = click.option(
    "--config", type=FILE, help="The settings; naming them is consent. [default: the nearest m3inspect.toml]"
)
model_option = click.option("--model", required=True, metavar="NAME", help="A [models.NAME] of the settings.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Agree to every question, for this time.")
max_steps_option = click.option(
    "--max-steps", type=click.IntRange(1), metavar="N", help="Steps a task. [default: 6; verifiable: 100]"
)
tasks_option = click.option(
    "--task", "ids", metavar="ID", multiple=True, help="Only this task. Can be repeated."
)


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask_for_consent(heading: str, lines: Iterable[str]) -> None:
    """Lists what would be done, and raises InputError unless the person allows it."""
    note(heading)
    click.echo("\n".join(f"  {line}" for line in lines), err=True)
    if not click.confirm("Allow this, now and until it changes?", err=True):
        raise InputError("not allowed, so nothing was started.")


def load_settings_with_consent(
    near: Path, config: Path | None, yes: bool, models: Sequence[str] = ()
) -> Settings:
    settings = load_settings(near, config)
    if settings.path is None:
        # Tasks are often kept apart from the project that runs them.
        settings = load_settings(Path(FILE_NAME))
    if not yes and can_ask():
        _ask_for_inputs(settings)
    ON_STDERR.warnings([*load_servers(settings).warnings, *unset_variables(settings)])
    return with_consent(settings, yes, models)


def _ask_for_inputs(settings: Settings) -> None:
    for variable, description, is_password in load_servers(settings).missing_inputs:
        question = one_line(f"{settings.servers} asks for {description} (${variable}; Enter skips)", 400)
        if answer := click.prompt(question, "", hide_input=is_password, show_default=False, err=True):
            os.environ[variable] = answer


def with_consent(settings: Settings, yes: bool, models: Sequence[str] = (), servers: bool = True) -> Settings:
    """The settings, once the person has agreed to what they would start and contact."""
    if yes:
        return settings.with_consent()
    if (lines := needs_consent(settings, models, servers)) and can_ask():
        ask_for_consent(f"{settings.path} would:", lines)
        remember_consent(settings, models, servers)
    require_trust(settings, models, servers)
    return settings


def call_confirmer(yes: bool) -> Callable[[Sequence[Call]], Awaitable[bool]]:
    """Asks, once for each tool, whether calls that may change things outside the work folder may be made."""
    answers: dict[str, bool] = {}

    async def confirm(calls: Sequence[Call]) -> bool:
        for call in () if yes else calls:
            if call.name not in answers:
                answers[call.name] = _ask_about(call)
            if not answers[call.name]:
                return False
        return True

    return confirm


def _ask_about(call: Call) -> bool:
    risk = f"{call.name} is not marked read-only, so it may change things outside the work folder"
    if not can_ask():
        raise InputError(f"{risk}. Pass --yes to call it.")
    note(f"{risk}. Its first call has {one_line(compact(call.arguments))}")
    # The event loop cannot see Ctrl-C while the question blocks it.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return click.confirm("Allow its calls?", err=True)
    finally:
        signal.signal(signal.SIGINT, before)


def try_to_save_schemas(settings: Settings, tools: Iterable[ToolSchema]) -> None:
    """Saves them beside the settings. A folder that cannot be written does not stop the work."""
    try:
        if settings.path:
            save_schemas(settings.path.parent, tools)
    except InputError as error:
        warn(str(error))


def run_interruptibly(work: Coroutine[Any, Any, T]) -> T:
    """Runs the coroutine. Ctrl-C, a kill or a closed terminal cancels it, so that it stops its servers."""

    async def guarded() -> T:
        task = asyncio.current_task()
        assert task is not None
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            with suppress(AttributeError, NotImplementedError):
                # A signal that is ignored, as under nohup, stays so.
                if signal.getsignal(number := getattr(signal, name)) != signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await work

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise click.Abort from None
