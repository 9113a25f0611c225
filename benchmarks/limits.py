"""Input past each limit, which must be refused quickly and by name; and a task with a huge result."""

import gzip
import json
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

from backports.zstd import zipfile

from benchmarks.measure import Figure, Usage, median, run, until_shown

_MB = 1024 * 1024
_NATIVE = b'{"id": "a", "steps": [{"calls": [{"name": "s/t", "arguments": {}, "result": "', b'"}]}]}'
_CHAT = b'{"messages": [{"role": "user", "content": "', b'"}]}'
_NATIVE_CALL = b'{"name": "s/t", "arguments": {}}'
_CHAT_CALL = b'{"id": "c", "function": {"name": "t", "arguments": "{}"}}'


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "input.json")
        for name, says, chunks, packing in _refused():
            _write(path, chunks, packing)
            yield from _both(f"refused: {name}", run("convert", path, code=2, says=says))
        _write(path, [json.dumps({"id": "a", "image": "large.png", "steps": []}).encode()])
        Path(scratch, "large.png").write_bytes(_png(20_000))
        yield from _both("refused: image of 400 megapixels", until_shown("megapixels", path))
        line = b"a line of a tool's output, 0123456789\\n"
        result = repeat(line * (_MB // len(line)), 50)
        _write(path, [_NATIVE[0], *result, _NATIVE[1], b"\n"])
        _write(path.with_name("gold.json"), _NATIVE)
        yield Figure(
            "a task with a 50 MB result opens",
            median(lambda: until_shown("no arguments", path).seconds),
            "s",
            2,
        )
        yield Figure("… and is scored", median(lambda: until_shown("precision", path).seconds), "s")


def _both(name: str, usage: Usage) -> Iterator[Figure]:
    yield Figure(name, usage.seconds, "s", 5)
    yield Figure("", usage.megabytes, "MB", 1000)


def _refused() -> Iterator[tuple[str, str, Iterable[bytes], str]]:
    """A name, what the error must say, the content and how it is packed."""
    size, depth, calls = "limit of 256 MB", "limit of 200 levels", "limit of 5,000"
    yield "line of 300 MB", size, _filled(_NATIVE, 300), ""
    yield "record of 300 MB in a list", size, chain([b"[\n"], _filled(_NATIVE, 300), [b"]"]), ""
    yield "chat log of 300 MB", size, _filled(_CHAT, 300), ""
    yield "gzip, record of 280 MB", size, _filled(_NATIVE, 280), "gzip"
    yield "gzip that expands to 1 GB", "limit of 300 MB", _filled(_NATIVE, 1024), "gzip"
    yield "zip, sample of 1 GB", size, _filled(_CHAT, 1024), "deflate"
    yield "Zstandard zip, sample of 1 GB", size, _filled(_CHAT, 1024), "zstd"
    yield "Zstandard zip that understates it", "damaged", _filled(_CHAT, 1024), "understated"
    yield "nesting of 201", depth, [b'{"id": "a", "steps": [], "x": ', b"[" * 200, b"]" * 200, b"}"], ""
    yield "nesting of 50 million", depth, repeat(b"[" * _MB, 50), ""
    many = b",".join([_NATIVE_CALL] * 100_000)
    yield (
        "a million calls",
        calls,
        [b'{"id": "a", "steps": [{"calls": [', *[many + b","] * 9, many, b"]}]}"],
        "",
    )
    many = b",".join([_CHAT_CALL] * 100_000)
    yield "100,000 calls in a chat log", calls, [b'[{"role": "assistant", "tool_calls": [', many, b"]}]"], ""


def _filled(ends: tuple[bytes, bytes], megabytes: int) -> Iterator[bytes]:
    return chain(ends[:1], repeat(b"x" * _MB, megabytes), ends[1:])


def _write(path: Path, chunks: Iterable[bytes], packing: str = "") -> None:
    """Piece by piece: a child's peak memory starts from its parent's."""
    if packing in ("", "gzip"):
        with gzip.open(path, "wb", 6) if packing else path.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
        return
    method = zipfile.ZIP_DEFLATED if packing == "deflate" else zipfile.ZIP_ZSTANDARD
    with zipfile.ZipFile(path, "w", method) as archive:
        with archive.open("samples/1_epoch_1.json", "w") as member:
            for chunk in chunks:
                member.write(chunk)
        if packing == "understated":
            archive.infolist()[0].file_size = 200 * _MB


def _png(side: int) -> bytes:
    """A black square of one bit a pixel."""
    packer = zlib.compressobj()
    rows = b"".join(packer.compress(bytes(1 + side // 8)) for _ in range(side)) + packer.flush()
    parts = (b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0), b"IDAT" + rows, b"IEND")
    chunks = (struct.pack(">I", len(p) - 4) + p + struct.pack(">I", zlib.crc32(p)) for p in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
