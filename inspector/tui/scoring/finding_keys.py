"""The key that writes the open attempt as a page to share."""

import os
import re
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding

from inspector.core.errors import InputError
from inspector.core.storage.output_file import OutputFile
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.widgets.key_group import KeyGroup


class FindingKeys(KeyGroup):
    """The key that does what `show --html` does, with the gold and the notes as they are on screen."""

    BINDINGS: ClassVar[list[Binding]] = [
        Binding("Y", "write_page", tooltip="Write this attempt as one HTML page", show=False, id="page"),
    ]

    def action_write_page(self) -> None:
        from inspector.attempt.html.finding import reserve_finding

        def accept(name: str) -> None:
            if not name.strip():
                raise InputError("name the file to write.")
            path = Path(os.path.expanduser(name.strip()))  # noqa: PTH111 - Path's raises for an unknown user
            start_job(
                self.screen, f"page {path}", self._write, reserve_finding(path, False, self.state.workspace)
            )

        name = re.sub(r"[^\w.-]+", "-", f"{self.state.listed_file.name}-{self.state.task.key}")[:100]
        self.app.push_screen(PromptScreen("Write this attempt as a page, to", accept, f"{name}.html"))

    async def _write(self, output: OutputFile) -> None:
        from inspector.attempt.html.finding import write_finding

        state, task = self.state, self.state.task
        verdicts = [state.review_status(task.key).verdicts]
        await in_thread(
            write_finding, output, state.workspace, state.run, task.key, task.explanation, verdicts
        )
        self.say(f"Wrote {output.path}.")
