"""Resolves a path from a record to a file, but only under the data's own folders."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_DATA_FOLDERS = {"json", "results", "runs", "sample_runs", "tasks"}
_IMAGE_FOLDERS = ("media", "images")


@dataclass(frozen=True)
class Resolution:
    """The file, or why there is none."""

    path: Path | None
    tried: tuple[Path, ...] = ()
    refusal: str = ""


class Roots:
    """The folders that records may refer to. Records are untrusted, so nothing else is ever opened."""

    def __init__(self, files: Iterable[Path], media: Iterable[Path] = ()) -> None:
        self._media = [folder.resolve() for folder in media]
        folders = [file.absolute().parent.resolve() for file in files]
        parents = [folder.parent for folder in folders if folder.name in _DATA_FOLDERS]
        self.folders = tuple(dict.fromkeys([*folders, *parents, *self._media]))

    def resolve(self, reference: str) -> Resolution:
        """Tries the path from each root, then the file's name in `media/` and `images/`."""
        written = reference.removeprefix("file://").replace("\\", "/")
        if "://" in written:
            return Resolution(None, refusal="URLs are never fetched")
        name = file_name(written)
        # On Windows, merely resolving //host/share would contact that host.
        candidates = [] if written.startswith("//") else [root / written for root in self.folders]
        candidates += [root / folder / name for root in self.folders for folder in _IMAGE_FOLDERS]
        candidates += [folder / name for folder in self._media]
        tried = tuple(dict.fromkeys(Path(os.path.normpath(path)) for path in candidates))
        refusal = ""
        for candidate in tried:
            try:
                real = candidate.resolve()
                inside = [real.relative_to(root) for root in self.folders if real.is_relative_to(root)]
                if not inside:
                    refusal = "it lies outside the data's folders; --media adds one"
                elif all(any(part.startswith(".") for part in path.parts) for path in inside):
                    refusal = "hidden files are never read"
                elif real.is_file():
                    return Resolution(real, tried)
            except (OSError, ValueError, RuntimeError):
                continue
        return Resolution(None, tried, refusal)


def file_name(reference: str) -> str:
    """The last part of a path, whichever system wrote it."""
    return reference.replace("\\", "/").rpartition("/")[2]
