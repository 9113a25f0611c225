"""VLMEvalKit's question sets, which are gold: a table of questions with images, options and answers."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from string import ascii_letters, ascii_uppercase, digits
from typing import IO, Any

from inspector.core import demands
from inspector.formats.fields import Record, ShapeError, filled, require
from inspector.formats.files.source import spool
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.readers.cases.columns import plain
from inspector.formats.run import name_of

# VLMEvalKit takes a cell of up to this length for the index of the row that holds the image.
_LONGEST_INDEX = 64
_BASE64 = f"{ascii_letters}{digits}+/=".encode()
_MEDIA_TYPES = {"/9j/": "jpeg", "R0lG": "gif", "UklG": "webp", "Qk": "bmp"}


def recognises(value: Any, origin: SourceFile) -> bool:
    """The table's header tells this format."""
    return False


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    """A row may take its image from a later one, so the images wait in a scratch file until all are read."""
    rows: list[tuple[Record, tuple[int, int] | None, int]] = []
    places: dict[str, tuple[int, int]] = {}
    with spool() as images:
        for value, line in items:
            with origin.at(line):
                require(value, dict, "a question")
                row = {plain(name): cell for name, cell in value.items()}
                row["index"] = _index(row.get("index") or row.get("id") or str(len(rows) + 1))
                row["image"] = _index(row.get("image", ""))
                if len(row["image"]) > _LONGEST_INDEX:
                    places[row["index"]] = images.tell(), images.write(row["image"].encode())
                    row["image"] = row["index"]
                rows.append((row, places.get(row["image"]), line))
        for row, place, line in rows:
            with origin.at(line):
                shown = _images(row, place or places.get(row["image"]), images, origin)
                yield JsonItem(_record(row) | filled(image=shown[0] if len(shown) == 1 else shown), line)


def gold_of(answer: str, choices: Mapping[str, str], letter: str = "") -> Record:
    """The fields of a gold record whose answer is an option's letter, an option's text, or free."""
    if letter.upper() not in choices:
        letter = next((one for one, text in choices.items() if text == answer), answer.strip("()"))
        letter = answer if answer in choices else letter
    answer, *others = [letter.upper()] if letter.upper() in choices else _texts(answer) or [answer]
    marks = demands.TaskDemands(short_answer=True, choices=dict(choices), accepted_replies=tuple(others))
    return {"steps": [], "final_reply": answer, demands.KEY: marks.spelled()}


def lettered(options: Iterable[Any]) -> dict[str, str]:
    return dict(zip(ascii_uppercase, map(str, options), strict=False))


def _index(cell: str) -> str:
    """A data frame writes 7 as 7.0 once its column has a gap."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _record(row: Record) -> Record:
    if not (question := row.get("question", "")):
        raise ShapeError("the row has no question.")
    choices = {letter: row[letter.lower()] for letter in ascii_uppercase if row.get(letter.lower())}
    # Beside a `choices` column, the question lists its options itself.
    is_listed = False
    if not choices and row.get("choices"):
        if (options := _list(row["choices"])) is None:
            raise ShapeError("`choices` should be a list, as in ['red', 'blue'].")
        choices = lettered(options)
        is_listed = all(text in question for text in choices.values())
    lines = [f"Hint: {row['hint']}"] if row.get("hint") else []
    if choices and not is_listed:
        lines += [f"Question: {question}", "Options:", *(f"{one}. {text}" for one, text in choices.items())]
    else:
        lines.append(f"Question: {question}" if lines else question)
    record = {"id": row["index"], "question": "\n".join(lines)}
    record |= filled(type=row.get("category") or row.get("task") or row.get("type"))
    return record | gold_of(row.get("answer", ""), choices, row.get("answeroption", ""))


def _images(row: Record, place: tuple[int, int] | None, held: IO[bytes], origin: SourceFile) -> list[str]:
    if place:
        held.seek(place[0])
        cell = held.read(place[1]).decode()
    elif (cell := row["image"]) and not any(sign in cell for sign in ".["):
        raise ShapeError(f"`image` names the row {cell}, but no row with that index holds an image.")
    cell = cell or row.get("imagepath", "")
    return [_reference(one, origin) for one in _texts(cell) or [cell] if one not in ("", "[]")]


def _reference(cell: str, origin: SourceFile) -> str:
    """A data URI, or a path. VLMEvalKit keeps the files of `SET.tsv` in `images/SET`."""
    if "." in cell or cell.startswith("data:"):
        return origin.beside(f"images/{name_of(origin.path)}/{cell}") or cell
    kind = next((kind for start, kind in _MEDIA_TYPES.items() if cell.startswith(start)), "png")
    encoded = "".join(cell.split())
    if encoded.encode().translate(None, _BASE64):
        raise ShapeError("`image` is neither base64, a file's name nor the index of another row.")
    return f"data:image/{kind};base64,{encoded}"


def _texts(cell: str) -> list[str]:
    found = _list(cell) or []
    return found if all(isinstance(one, str) for one in found) else []


def _list(cell: str) -> list[Any] | None:
    """The list that a cell spells in Python's notation or in JSON."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if cell.startswith("[") and isinstance(found := ast.literal_eval(cell), list):
            return found
    return None
