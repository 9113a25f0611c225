"""Keeps the traceback of an unexpected exception in a log, so that the person sees only a short message."""

import os
import platform
import shlex
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from inspector.core.storage.disk import state_folder
from inspector.core.text.credentials import masked
from inspector.core.text.safe_text import one_line, visible
from inspector.core.version import __version__

_LOGS_KEPT = 20


def report_crash(error: BaseException) -> str:
    """Writes the log, and gives a message of one line that names the error and the log."""
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    first_line = masked(str(error)).strip().partition("\n")[0]
    summary = one_line(f"{type(error).__name__}: {first_line}".rstrip(":. "), 200)
    log = _write_log(error)
    details = f"The details are in {log}" if log else "No log of it could be written."
    return f"m3inspect hit a bug ({summary}). {details}"


def _write_log(error: BaseException) -> Path | None:
    """The log holds no local variables, and recognised secrets are masked."""
    heading = f"m3inspect {__version__}, Python {platform.python_version()}, {platform.platform()}"
    text = f"{heading}\n{shlex.join(sys.argv[1:])}\n\n{''.join(traceback.format_exception(error))}"
    prefix = time.strftime("m3inspect-crash-%Y%m%d-%H%M%S-")
    logs = state_folder() / "logs"
    with suppress(OSError):
        logs.mkdir(parents=True, exist_ok=True)
        for old in sorted(logs.glob("m3inspect-crash-*.log"))[: 1 - _LOGS_KEPT]:
            old.unlink()
    for folder in (logs, None):  # None is the system's folder for temporary files.
        with suppress(OSError):
            descriptor, name = tempfile.mkstemp(".log", prefix, folder)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(visible(masked(text)))
            return Path(name)
    return None
