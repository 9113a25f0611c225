"""A file's bytes as UTF-8, however it was compressed or encoded."""

import codecs
import gzip
import io
import json
import os
import stat
import sys
import tempfile
import threading
import weakref
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from inspector.core.errors import InputError, reason, unreadable
from inspector.core.storage.disk import Stamp, stamp_of
from inspector.formats.limits import TOO_EXPANDED, allowed_expansion

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

STDIN = Path("-")

# A smaller file is held whole, so that nothing on disk can change it under us.
_HELD_BYTES = 32 * 1024 * 1024
_CHUNK = 1024 * 1024
_ZIP = b"PK\x03\x04"
_PACKED = ((b"\x1f\x8b", "gzip"), (b"\x28\xb5\x2f\xfd", "Zstandard"))


class Source:
    """Random access to a file's text. `stream` is for one pass at the start; `read` is thread-safe."""

    def __init__(self, path: Path, fallback: str | None = None, *, held: IO[bytes] | None = None) -> None:
        """`fallback` is the encoding of a file that is not Unicode. `held` stands in for the file."""
        self.path = path
        self.fallback = fallback and _codec(fallback)
        self.stamp: Stamp | None = None
        self.encoding = "utf-8"
        self.compression = ""
        """`gzip`, `Zstandard` or nothing."""
        self.cut_off = False
        self.is_on_disk = False
        """Whether `read` reads the file itself, which may change, and not a copy."""
        try:
            self.stream = held or self._open()
        except IsADirectoryError:
            raise InputError(f"{path}: this is a folder. Name a .json or .jsonl file in it.") from None
        except UnicodeError as error:
            raise InputError(f"{path}: not valid {self.encoding}: {error}. Check --encoding.") from None
        except (OSError, ValueError) as error:
            raise unreadable(path, error) from None
        weakref.finalize(self, self.stream.close)
        self._lock = threading.Lock()
        self.start = len(codecs.BOM_UTF8) if self.read(0, 3) == codecs.BOM_UTF8 else 0

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self.stream.seek(start)
            return self.stream.read(end - start)

    @property
    def is_zip(self) -> bool:
        return self.read(0, len(_ZIP)) == _ZIP

    def _open(self) -> IO[bytes]:
        stream = _stdin() if self.path == STDIN else self._file()
        self.compression = next((name for start, name in _PACKED if _peek(stream).startswith(start)), "")
        if self.compression:
            stream = _copy(stream, self._expand(stream))
        head = _peek(stream)
        self.encoding = json.detect_encoding(head).removesuffix("-sig")
        if self.encoding in ("utf-16", "utf-32"):
            # With the byte order in its name, a codec keeps the mark, so that a save can write it back.
            self.encoding += "-le" if head[0] == 0xFF else "-be"
        elif self.fallback and head != _ZIP and self.encoding == "utf-8":
            # One option serves the run and the gold, so it applies only to a file that is not UTF-8.
            try:
                deque(self._transcode(stream), maxlen=0)
            except InputError:
                self.encoding = self.fallback
        if self.encoding != "utf-8":
            stream = _copy(stream, self._transcode(stream))
        return stream

    def _file(self) -> IO[bytes]:
        stream: IO[bytes] = self.path.open("rb")
        status = os.fstat(stream.fileno())
        self.stamp = stamp_of(status)
        if status.st_size <= _HELD_BYTES or self.stamp is None:
            if stat.S_ISCHR(status.st_mode):
                stream.close()
                raise InputError(f"{self.path}: this is a device, not a file.")
            stream = _copy(stream, iter(lambda: stream.read(_CHUNK), b""))
        else:
            self.is_on_disk = True
        return stream

    def _expand(self, stream: IO[bytes]) -> Iterator[bytes]:
        allowed = allowed_expansion(stream.seek(0, io.SEEK_END))
        stream.seek(0)
        where = f"{self.path}: the {self.compression} data"
        is_gzip = self.compression == "gzip"
        with gzip.GzipFile(fileobj=stream, mode="rb") if is_gzip else zstd.ZstdFile(stream) as expanded:
            try:
                while chunk := expanded.read1(_CHUNK):
                    allowed -= len(chunk)
                    if allowed < 0:
                        raise InputError(f"{where} {TOO_EXPANDED} Unpack it first if that is intended.")
                    yield chunk
            except EOFError:
                self.cut_off = True
            except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
                raise InputError(f"{where} is damaged: {reason(error)}.") from None

    def _transcode(self, stream: IO[bytes]) -> Iterator[bytes]:
        stream.seek(0)
        # Never flushed: half a character at the end belongs to a line that is still being written.
        decoder = codecs.getincrementaldecoder(self.encoding)("surrogatepass")
        line = 1
        while chunk := stream.read(_CHUNK):
            try:
                text = decoder.decode(chunk)
            except UnicodeDecodeError as error:
                line += error.object[: error.start].decode(self.encoding, "ignore").count("\n")
                fault = f"byte 0x{error.object[error.start]:02x} is not valid {self.encoding}"
                raise InputError(f"{self.path}:{line}: {fault}. Check --encoding.") from None
            line += text.count("\n")
            yield text.encode("utf-8", "surrogatepass")


def spool() -> IO[bytes]:
    """Room for bytes: in memory while they are few, then in a temporary file."""
    return tempfile.SpooledTemporaryFile(_HELD_BYTES)


def _stdin() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("-: standard input is closed.")
    copy = spool()
    while chunk := sys.stdin.buffer.read(_CHUNK):
        copy.write(chunk)
    return copy


def _codec(name: str) -> str:
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise InputError(f"`{name}` is no encoding. Try one such as cp1252, gbk or shift_jis.") from None


def _peek(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    head = stream.read(4)
    stream.seek(0)
    return head


def _copy(original: IO[bytes], chunks: Iterator[bytes]) -> IO[bytes]:
    copy = spool()
    with original:
        for chunk in chunks:
            copy.write(chunk)
    return copy
