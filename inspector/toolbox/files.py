"""Reads and writes files in the work folder."""

from typing import Any

from inspector.toolbox.folder import Folder

_LONGEST = 1_000_000


def list_folder(folder: Folder, path: str = ".") -> dict[str, Any]:
    """List a folder. The names of folders end in a slash."""
    if not (listed := folder.path(path)).is_dir():
        raise ValueError(f"no such folder: {path}")
    return {"entries": sorted(entry.name + "/" * entry.is_dir() for entry in listed.iterdir())}


def read_text(folder: Folder, path: str) -> str:
    """Read a UTF-8 text file of up to 1 MB."""
    if (file := folder.file(path)).stat().st_size > _LONGEST:
        raise ValueError(f"{path} is larger than the limit of 1 MB")
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text") from None


def write_text(folder: Folder, output_path: str, content: str) -> str:
    """Write a text file, replacing any of that name."""
    folder.write(output_path, content.encode())
    return f"Saved {output_path} ({len(content)} characters)."


def move(folder: Folder, source: str, destination: str) -> str:
    """Move or rename a file. It never replaces another."""
    file = folder.file(source)
    if folder.path(destination).exists():
        raise ValueError(f"{destination} exists already")
    file.rename(folder.target(destination))
    return f"Moved {source} to {destination}."


def delete(folder: Folder, path: str) -> str:
    """Delete a file."""
    folder.file(path).unlink()
    return f"Deleted {path}."


READING = (list_folder, read_text)
WRITING = (write_text, move, delete)
