"""Keeps true secrets out of the shared history, in a way that an undo can reverse byte for byte.

In the history, a mark that holds a hash stands for the secret. An undo finds the secret in the task, or,
if the save removed it, in the state folder of the person who saved.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from inspector.core.jsontext import encodable, leaves
from inspector.core.storage.disk import json_bytes, state_folder, write_atomically
from inspector.core.text.credentials import REDACTED, own_keys, pattern_for
from inspector.core.text.secret_rules import secrets_in, shaped
from inspector.gold.edits.change import Records
from inspector.gold.json_style import STRING, parsed

MARK = re.compile(r"\[secret [0-9a-f]{12}\]")
Spellings = dict[str, str]
"""For each mark, its secret as it is spelled in a JSON string."""

_VERSION = 1
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.", re.DOTALL)
_MOST_TRIES = 20
# So that a weak password cannot be found by trying many against its mark.
_ROUNDS = 20_000


def true_secrets(before: Records, after: Records) -> list[str]:
    """What is surely a key on either side of a change, and any other secret that the change redacts."""
    sides = [[parsed(text) for text in side] for side in (before, after)]
    # All strings as they are written, as a name can be a key too, and a repeated name hides a value.
    texts = ["\0".join(map(json.loads, STRING.findall(_text(b" ".join(side))))) for side in (before, after)]
    redacts = texts[0].count(REDACTED) != texts[1].count(REDACTED)
    found = [
        secret.text
        for _, secret in secrets_in(sides)
        if secret.evidence != "guess" or (redacts and not all(secret.text in text for text in texts))
    ]
    found += [secret.text for text in texts for secret in shaped(text)]
    return [*dict.fromkeys([*found, *(key for key in own_keys() if any(key in text for text in texts))])]


def marked(records: Records, secrets: Iterable[str]) -> tuple[list[str], Spellings]:
    """The records with a mark for each secret. All other bytes stay."""
    # Text that merely looks like a mark gets one too, so that it comes back as it was.
    pattern = re.compile(f"{MARK.pattern}|{pattern_for(secrets).pattern}")
    spellings: Spellings = {}

    def in_string(string: re.Match[str]) -> str:
        written = string[0]
        if not (found := [*pattern.finditer(json.loads(written))]):
            return written
        starts = [*accumulate(map(len, _CHARACTER.findall(written[1:-1])), initial=1)]
        kept, at = [], 0
        for one in found:
            spelling = written[starts[one.start()] : starts[one.end()]]
            spellings[_spelling_mark(spelling)] = spelling
            kept += [written[at : starts[one.start()]], _spelling_mark(spelling)]
            at = starts[one.end()]
        return "".join([*kept, written[at:]])

    return [STRING.sub(in_string, _text(text)) for text in records], spellings


def unmarked(texts: Sequence[str], known: Mapping[str, str], otherwise: str | None = None) -> Records:
    """The records with each known secret put back. Any other mark stays, or becomes `otherwise`."""
    restored = (MARK.sub(lambda mark: known.get(mark[0], otherwise or mark[0]), text) for text in texts)
    return tuple(text.encode("utf-8", "surrogatepass") for text in restored)


def marks_in(texts: Iterable[str]) -> set[str]:
    return {mark for text in texts for mark in MARK.findall(text)}


def held_by(current: Records, versions: Sequence[str]) -> Spellings:
    """The secrets of these marked versions of a task that the task holds now.

    Earlier releases marked other values than this one does, so each is also sought at its mark's place.
    """
    if not (wanted := marks_in(versions)):
        return {}
    known = marked(current, true_secrets(current, ()))[1]
    for version in (version for version in versions if marks_in([version]) - known.keys()):
        for text in current:
            known |= {
                _spelling_mark(spelling): spelling
                for spelling in _at_marks(version, _text(text), _spelling_mark)
            }
        # The file may have been formatted anew.
        strings = [(path, leaf) for path, leaf in leaves(json.loads(version)) if isinstance(leaf, str)]
        for now in (dict(leaves(parsed(text))) for text in current):
            for path, string in strings:
                for secret in _at_marks(string, now.get(path), _mark):
                    known.setdefault(_mark(secret), _spelled(secret))
    if wanted - known.keys():
        for _, found in secrets_in([*map(parsed, current)]):
            known.setdefault(_mark(found.text), _spelled(found.text))
    return known


def keep_privately(spellings: Spellings) -> None:
    for mark, spelling in spellings.items():
        write_atomically(_place(mark), [json_bytes({"version": _VERSION, "text": spelling})], private=True)


def kept_privately(marks: Iterable[str]) -> Spellings:
    found = {}
    for mark in marks:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if _spelling_mark(spelling := json.loads(_place(mark).read_bytes())["text"]) == mark:
                found[mark] = spelling
    return found


def private_folder() -> Path:
    return state_folder() / "secrets"


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _place(mark: str) -> Path:
    return private_folder() / f"{mark[-13:-1]}.json"


def _spelled(secret: str) -> str:
    return encodable(json.dumps(secret, ensure_ascii=False))[1:-1]


def _at_marks(string: str, now: Any, mark_of: Callable[[str], str]) -> Iterator[str]:
    """What `now` has where the string has marks, as far as the hashes agree."""
    first, *parts = MARK.split(string)
    if not (parts and isinstance(now, str) and now.startswith(first)):
        return
    at = len(first)
    for mark, part in zip(MARK.findall(string), parts, strict=True):
        end = at
        for _ in range(_MOST_TRIES):
            if (end := now.find(part, end + 1) if part else len(now)) < 0:
                return
            if mark_of(now[at:end]) == mark:
                break
        else:
            return
        yield now[at:end]
        at = end + len(part)


def _spelling_mark(spelling: str) -> str:
    """A spelling with escapes must not share its mark with a secret that has those very backslashes."""
    return _mark(f"\0{spelling}" if "\\" in spelling else spelling)


@lru_cache(maxsize=4096)
def _mark(secret: str) -> str:
    digest = hashlib.pbkdf2_hmac("sha256", secret.encode("utf-8", "surrogatepass"), b"m3inspect", _ROUNDS)
    return f"[secret {digest.hex()[:12]}]"
