"""Unpacks the header and the samples of an Inspect AI `.eval` file, which is a zip."""

import io
import sys
import zlib
from collections.abc import Iterator

from inspector.core.errors import InputError, reason
from inspector.formats.files.source import Source
from inspector.formats.limits import (
    MAX_RECORD_BYTES,
    TOO_EXPANDED,
    TOO_LARGE,
    RefusedError,
    allowed_expansion,
)

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADERS = ("header.json", "_journal/start.json")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
# zipfile unpacks all the Zstandard data that it has read, whatever size the member claims to have.
_STEP = 4096
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ZstdError,
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    OverflowError,
)


def log_members(source: Source) -> Iterator[tuple[str, bytes]]:
    """The name and content of the header, if there is one, and then of each sample."""
    try:
        archive = zipfile.ZipFile(source.stream)
        # A sample that was written again is in the archive twice, and the later one counts.
        members = {member.filename: member for member in archive.infolist()}
        samples = [m for name, m in members.items() if name.startswith("samples/") and name.endswith(".json")]
        headers = [members[name] for name in _HEADERS if name in members][:1]
        if not headers and not samples:
            raise InputError(f"{source.path}: this zip is no Inspect AI log. Unpack it, and open the folder.")
        _check(source, [*headers, *samples])
        for member in [*headers, *samples]:
            with archive.open(member) as file:
                yield member.filename, b"".join(iter(lambda: file.read(_STEP), b""))
    except _DAMAGE as error:
        raise InputError(
            f"{source.path}: the zip is damaged or still being written: {reason(error)}."
        ) from None


def _check(source: Source, members: list[zipfile.ZipInfo]) -> None:
    for member in members:
        if member.file_size > MAX_RECORD_BYTES:
            raise RefusedError(f"{source.path}: {member.filename}: {TOO_LARGE}")
        if member.compress_type not in _METHODS:
            raise InputError(
                f"{source.path}: {member.filename} is packed with neither deflate nor Zstandard."
            )
    if sum(member.file_size for member in members) > allowed_expansion(source.stream.seek(0, io.SEEK_END)):
        raise RefusedError(f"{source.path}: the zip {TOO_EXPANDED} Convert the log to JSON with Inspect AI.")
