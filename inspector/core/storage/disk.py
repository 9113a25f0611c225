"""Reads small files, and writes files so that a crash, a full disk or a second writer cannot damage them."""

import hashlib
import json
import os
import re
import shlex
import stat
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError, os_errors_as, reason

Stamp = tuple[int, int, int]


def write_atomically(path: Path, chunks: Iterable[bytes], private: bool = False) -> None:
    """Readers see the old file or the new one. A link, and the owner and permissions, are kept."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        old = target.stat() if target.exists() else None
        if old and not os.access(target, os.W_OK):
            raise InputError(f"{path}: cannot save: the file is read-only.")
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = 0o600 if private or old else 0o666
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        if old:
            for owner in ((-1, old.st_gid), (old.st_uid, -1)):
                with suppress(OSError, AttributeError):
                    os.chown(partial, *owner)
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot save: {reason(error)}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()
    _sync_folder(target.parent)


def append_lines(path: Path, *values: Any) -> None:
    """Adds JSON lines in one write, on a line of their own even after one that was cut off."""
    data = b"".join(json_bytes(value) + b"\n" for value in values)
    with os_errors_as(f"{path}: cannot save"):
        if path.is_symlink():
            raise InputError(f"{path}: cannot save: this is a link, which could lead to any file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                data = data if file.read(1) == b"\n" else b"\n" + data
            while data:
                data = data[file.write(data) :]
            os.fsync(file.fileno())


def stamp(path: Path) -> Stamp | None:
    """A value that changes whenever the regular file at `path` does."""
    try:
        return stamp_of(path.stat())
    except OSError:
        return None


def stamp_of(status: os.stat_result) -> Stamp | None:
    return (status.st_ino, status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path) -> str:
    """A small file's text. An OSError is left to the caller, who knows the file's role."""
    return decode_text(path.read_bytes(), path)


def decode_text(data: bytes, source: Path | str) -> str:
    """Decodes UTF-8, UTF-16 or UTF-32. Anything else raises an InputError that names the source and line."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}:{line}: byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}. "
            "Save the file as UTF-8."
        ) from None


def read_json(path: Path) -> Any:
    """A small JSON file that a person wrote. An OSError is left to the caller, who knows the file's role."""
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        advice = "Remove any comment, trailing comma or code fence." if error.doc.strip() else "It is empty."
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {reason(error)}.") from None


def json_bytes(value: Any, **options: Any) -> bytes:
    """JSON in UTF-8, with a lone surrogate as its escape."""
    return json.dumps(value, **{"ensure_ascii": False, **options}).encode("utf-8", "backslashreplace")


def now(after: str = "") -> str:
    """The time for a stored line. Lines are replayed in time order, so it is never before `after`."""
    moment = datetime.now(UTC)
    with suppress(ValueError, TypeError, OverflowError):
        moment = max(moment, datetime.fromisoformat(after).astimezone(UTC) + timedelta(microseconds=1))
    return moment.isoformat(timespec="microseconds")


def typed_path(name: str) -> Path:
    """A path as a person typed it, where no shell has expanded `~`."""
    return Path(os.path.expanduser(name.strip()))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def typed_command(line: str) -> list[str]:
    """The words of a command line. A Windows path keeps its backslashes. An open quote raises ValueError."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt" or re.search(r"\\\w", line):
        words.escape = ""
    return list(words)


def state_folder() -> Path:
    """The folder for files that belong to the user and not to a project, such as unsaved edits."""
    import platformdirs

    return Path(os.environ.get("M3INSPECT_STATE_DIR") or platformdirs.user_state_dir("m3inspect"))


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
