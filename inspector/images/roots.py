"""Resolves a path from a record to a file, but only under the data's own folders."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inspector.core.trajectory import file_name

_DATA_FOLDERS = {"json", "results", "runs", "sample_runs", "tasks"}
_IMAGE_FOLDERS = ("media", "images", "datasets/images")


@dataclass(frozen=True)
class ResolvedPath:
    """The outcome of looking for a file: its real path, or the paths tried and why one was refused."""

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

    def find(self, reference: str) -> Path | None:
        """Quicker than `resolve`, because it does not look for the reason why a file is missing."""
        if _is_url(reference):
            return None
        return self._first_allowed(filter(os.path.lexists, self._candidates(reference))).path

    def resolve(self, reference: str) -> ResolvedPath:
        """Tries the path from each root, then the file's name in the usual folders of images."""
        if _is_url(reference):
            return ResolvedPath(None, refusal="URLs are never fetched")
        return self._first_allowed(self._candidates(reference))

    def _first_allowed(self, candidates: Iterable[str]) -> ResolvedPath:
        tried = tuple(map(Path, candidates))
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
                    return ResolvedPath(real, tried)
            except (OSError, ValueError, RuntimeError):
                continue
        return ResolvedPath(None, tried, refusal)

    def _candidates(self, reference: str) -> list[str]:
        written = reference.removeprefix("file://").replace("\\", "/")
        name = file_name(written)
        # On Windows, merely resolving //host/share would contact that host.
        paths = [] if written.startswith("//") else [(root, written) for root in self.folders]
        paths += [(root, f"{folder}/{name}") for root in self.folders for folder in _IMAGE_FOLDERS]
        paths += [(folder, name) for folder in self._media]
        return list(dict.fromkeys(os.path.normpath(os.path.join(*parts)) for parts in paths))  # noqa: PTH118


def _is_url(reference: str) -> bool:
    return "://" in reference.removeprefix("file://")
