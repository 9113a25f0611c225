"""Edits a record in the person's own editor."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from inspector.core.errors import InputError, os_errors_as, reason
from inspector.core.storage.disk import read_text, typed_command
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold.edits.change import Edit, revise, written_record
from inspector.gold.json_style import json_text, typed_value


class ExternalEdit:
    """A record in a scratch file. That stays until `close`, so `run` can be repeated after a refusal."""

    def __init__(self, gold: Run, key: Key) -> None:
        self._gold, self._key = gold, key
        with (
            os_errors_as("cannot make a file for the editor"),
            tempfile.NamedTemporaryFile(prefix="m3inspect-", suffix=".json", delete=False) as file,
        ):
            file.write(f"{json_text(written_record(gold, key), indent=2)}\n".encode())
        self.path = Path(file.name)

    def run(self) -> Edit:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        editor = editor or next(filter(shutil.which, ("nano", "vi", "notepad")), "")
        try:
            if not editor:
                raise InputError("no editor was found. Set EDITOR.")
            if code := subprocess.call([*typed_command(editor), self.path]):
                raise InputError(f"{editor} exited with {code}, so nothing was changed.")
        except (OSError, ValueError) as error:
            raise InputError(f"{editor}: {reason(error)}. Set EDITOR to a program that works.") from None
        try:
            record = typed_value(read_text(self.path))
            return revise(self._gold, [self._key], "edit the record", lambda _: record)
        except (OSError, ValueError, InputError) as error:
            raise InputError(f"{reason(error)} Your text is kept in {self.path}.") from None

    def close(self) -> None:
        self.path.unlink(missing_ok=True)
