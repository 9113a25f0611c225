"""Finds the annotator's name, and the name of their file."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path


def annotator_name(given: str | None, near: Path) -> str:
    """The given name, else git's user name where the file is, else the login."""
    if name := (given or os.environ.get("M3INSPECT_ANNOTATOR", "")).strip():
        return name
    import getpass
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        asked = subprocess.run(
            ["git", "config", "user.name"],
            cwd=near.absolute().parent,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=5,
        )
        if name := asked.stdout.decode("utf-8", "replace").strip():
            return name
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"


def file_name_of(annotator: str) -> str:
    """A file name that is safe everywhere, and differs between annotators even where case is ignored."""
    plain = re.sub(r"[^a-z0-9]+", "-", annotator.lower()).strip("-")[:40]
    suffix = hashlib.sha256(annotator.encode("utf-8", "surrogatepass")).hexdigest()[:6]
    return f"{plain}.jsonl" if plain == annotator else f"{plain or 'annotator'}-{suffix}.jsonl"
