"""Asks for a yes before something leaves the app."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from inspector.core.jsontext import compact
from inspector.core.settings import Settings
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call
from inspector.execute.servers.consent import needs_consent, remember_consent
from inspector.tui.dialogs.dialog import Dialog


class ConfirmScreen(Dialog[bool]):
    """Only `y` agrees, so that an enter that was meant for something else cannot."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)"),
        Binding("n,escape,q", "dismiss(False)"),
    ]

    def __init__(self, title: str, lines: Sequence[str]) -> None:
        text = Text("\n".join(one_line(line, 2000) for line in lines))
        super().__init__(VerticalScroll(Static(text)), title, "y allows · n refuses")


async def consents(
    app: App[Any], settings: Settings, models: Sequence[str] = (), servers: bool = True
) -> bool:
    """Asks once about what found settings would start or contact. Call it from a worker."""
    if lines := needs_consent(settings, models, servers):
        if not await app.push_screen_wait(
            ConfirmScreen("Allow this, until it changes?", [f"{settings.path} would:", *lines])
        ):
            return False
        remember_consent(settings, models, servers)
    return True


async def allows_calls(app: App[Any], calls: Sequence[Call]) -> bool:
    """Asks about calls that may change things outside the work folder. Call it from a worker."""
    lines = ["These are not marked read-only, so they may change things outside the work folder:"]
    lines += [f"{call.name} {compact(call.arguments)}" for call in calls]
    return bool(await app.push_screen_wait(ConfirmScreen("Call them?", lines)))
