"""The append-only log under verdicts, judge answers, attributions, the gold's history and consent."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from inspector.core.errors import unreadable
from inspector.core.storage.disk import append_lines, stamp
from inspector.core.storage.review_folder import prepare_review_folder, review_folder

Line = dict[str, Any]
_Entry = TypeVar("_Entry")


class RecordLog:
    """A JSON Lines file that only grows, with the version of its format on every line."""

    def __init__(self, path: Path, version: int, subject: Path | None = None) -> None:
        self.path, self._version, self._subject = path, version, subject
        self._stamp = stamp(path)

    @classmethod
    def beside(cls, subject: Path, name: str, version: int) -> "RecordLog":
        """The log `name` in the review folder of a gold file or a run."""
        return cls(review_folder(subject) / name, version, subject)

    def read(self, parse: Callable[[Line], _Entry], warnings: list[str]) -> Iterator[_Entry]:
        """The entries in file order. A line for which `parse` raises ValueError adds a warning instead."""
        self._stamp = stamp(self.path)
        for number, text in enumerate(self._lines(), 1):
            if not (text := text.strip().lstrip("\ufeff")):
                continue
            try:
                line = json.loads(text)
            except (ValueError, RecursionError):
                line = None
            if not isinstance(line, dict) or type(line.get("version")) is not int:
                problem = "the line is cut off or is no record. Skipped."
            elif line["version"] > self._version:
                problem = "a newer m3inspect wrote this line. Skipped; upgrade to read it."
            else:
                try:
                    yield parse(line)
                    continue
                except ValueError:
                    problem = "this release cannot use the line. Skipped."
            warnings.append(f"{self.path}:{number}: {problem}")

    def append(self, *lines: Mapping[str, Any]) -> None:
        """Adds the lines in one write."""
        was_current = not self.is_outdated()
        if self._subject:
            prepare_review_folder(self._subject)
        append_lines(self.path, *({"version": self._version, **line} for line in lines))
        if was_current:
            self._stamp = stamp(self.path)

    def is_outdated(self) -> bool:
        """Whether someone else has changed the file since it was read."""
        return stamp(self.path) != self._stamp

    def _lines(self) -> list[str]:
        try:
            data = self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise unreadable(self.path, error) from None
        # A byte that cannot be decoded becomes an escape that JSON forbids, so only its own line is refused.
        return re.split(r"\r\n?|\n", data.decode(json.detect_encoding(data), "backslashreplace"))
