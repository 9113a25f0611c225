"""The folder beside a gold file or a run that holds its history, verdicts and judge answers."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from inspector.core.errors import InputError, os_errors_as

_FOR_GIT = {".gitattributes": "*.jsonl merge=union\n", ".gitignore": ".lock\n*.part\n"}


def review_folder(file: Path) -> Path:
    """`gold.json.review` for `gold.json`. Through a link, it is the folder of the real file."""
    real = Path(os.path.realpath(file)) if file.is_symlink() or not file.name or file.name == ".." else file
    return real.with_name(f"{real.name}.review")


def prepare_review_folder(file: Path, may_be_new: bool = False) -> Path:
    """Makes the folder, and tells git to merge its append-only files by keeping both sides' lines."""
    folder = review_folder(file)
    if not (file.is_file() or file.is_dir() or (may_be_new and not os.path.lexists(file))):
        raise InputError(f"{file}: cannot save beside this, because it is no file on disk.")
    with os_errors_as(f"{folder}: cannot save"):
        folder.mkdir(parents=may_be_new, exist_ok=True)
        for name, text in _FOR_GIT.items():
            if not os.path.lexists(folder / name):
                (folder / name).write_text(text)
    return folder


def orphan_warnings(files: Sequence[Path]) -> list[str]:
    """Names each review folder whose file is gone, where one of `files` may be that file renamed.

    The first of `files`, the gold, is told even if it has a folder of its own: work may have gone on since.
    """
    warnings: dict[Path, str] = {}
    for file in files:
        own = review_folder(file)
        if not file.exists() or (own.exists() and file != files[0]):
            continue
        for folder in sorted(own.parent.glob("?*.review")):
            if folder.is_dir() and not os.path.lexists(folder.with_suffix("")):
                how = (
                    f"append its .jsonl files to those of the same names in {own.name}, and delete it"
                    if own.exists()
                    else f"attach it with `{shlex.join(['mv', str(folder), str(own)])}`"
                )
                warnings.setdefault(
                    folder,
                    f"{folder} holds the verdicts and history of {folder.stem}, which is gone. "
                    f"If {file.name} is that file renamed, {how}.",
                )
    return list(warnings.values())
