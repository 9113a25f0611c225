"""Finds the test cases in a CSV or YAML file, each as an object from column or key to value."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import yaml

from inspector.core.errors import InputError
from inspector.formats.files.source import Source
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_LARGE, RefusedError
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.readers.cases.columns import is_case, is_question_set, meanings, plain
from inspector.formats.readers.cases.yaml_values import YamlMapping, documents
from inspector.formats.registry import QUESTION_SET, TEST_CASES

_MOST_TITLE_ROWS = 30
_LONGEST_NAME = 1000
_NEEDED = "a `question`, and `expected_calls` or an `answer` (docs/formats.md#test-cases-in-csv-or-yaml)"
_GROUPS = re.compile("expect(ed|ations?)?|reference|vars|inputs?|outputs?")


def find_cases(source: Source, origin: SourceFile) -> tuple[str, Iterator[JsonItem]]:
    """The file's format, and its cases. A table is read row by row, since one with images can be huge."""
    if re.search(r"(?i)\.ya?ml", source.path.name):
        if source.read(MAX_RECORD_BYTES - 1, MAX_RECORD_BYTES):
            raise RefusedError(f"{source.path}: {TOO_LARGE}")
        return TEST_CASES, _yaml_cases("".join(_lines(source)), origin)
    csv.field_size_limit(min(MAX_RECORD_BYTES, sys.maxsize))
    separator, header = _header(source, origin)
    return QUESTION_SET if is_question_set(header) else TEST_CASES, _rows(source, separator, header, origin)


def _lines(source: Source) -> Iterator[str]:
    source.stream.seek(source.start)
    for number, data in enumerate(iter(partial(source.stream.readline, MAX_RECORD_BYTES), b""), 1):
        if len(data) == MAX_RECORD_BYTES:
            raise RefusedError(f"{source.path}:{number}: {TOO_LARGE}")
        try:
            text = data.decode()
        except UnicodeDecodeError:
            raise InputError(
                f"{source.path}:{number}: not UTF-8. Name its encoding, as in --encoding cp1252."
            ) from None
        yield from io.StringIO(text, newline=None) if "\r" in text else [text]


def _rows(source: Source, separator: str, header: list[str], origin: SourceFile) -> Iterator[JsonItem]:
    rows = csv.reader(_lines(source), delimiter=separator, skipinitialspace=True, strict=True)
    line, is_below = 1, False
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if cells == header:
                is_below = True
            elif is_below and any(cells[len(header) :]):
                origin.problems.append(
                    f"{origin.path}:{line}: more cells than columns. Quote a cell that holds `{separator}`."
                )
            elif is_below and any(cells):
                yield JsonItem(dict(zip(header, cells + [""] * len(header), strict=False)), line)
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{origin.path}:{line}: not valid CSV: {error}. Check this row's quotes.") from None


def _header(source: Source, origin: SourceFile) -> tuple[str, list[str]]:
    """The separator, and the first row that names the parts of a case. Rows above it are a title."""
    for separator in ",;\t|":
        with suppress(csv.Error):
            rows = csv.reader(_lines(source), delimiter=separator, skipinitialspace=True)
            for row in islice(filter(any, rows), _MOST_TITLE_ROWS):
                names = [cell.strip() for cell in row]
                if max(map(len, names)) > _LONGEST_NAME or not (is_case(names) or is_question_set(names)):
                    continue
                if {"projectid", "runtype", "latency"} & set(map(plain, names)):
                    raise InputError(f"{origin.path}: these are traces, not test cases. Export them as JSON.")
                if twice := [name for name in meanings(names).values() if names.count(name) > 1]:
                    raise InputError(f"{origin.path}: two columns are named `{twice[0]}`. Rename one.")
                return separator, names
    raise InputError(
        f"{origin.path}: it looks like a table, such as CSV, but no row names the columns: {_NEEDED}."
    )


def _yaml_cases(text: str, origin: SourceFile) -> Iterator[JsonItem]:
    cases = []
    try:
        with origin.at(1):
            cases = [case for document in documents(text) for case in _cases_in(document)]
    except yaml.YAMLError as error:
        line = f":{mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise InputError(f"{origin.path}{line}: not valid YAML: {cause}.") from None
    if not cases and not origin.problems:
        raise InputError(f"{origin.path}: it looks like YAML, but holds no test case with {_NEEDED}.")
    return iter(cases)


def _cases_in(value: Any, name: str = "") -> list[JsonItem]:
    """A list of cases, a mapping from ids to cases, or one case; at any depth."""
    if isinstance(value, list):
        found = [_cases_in(one) for one in value]
        # What stands among cases is meant as one, and the reader will say what it lacks.
        own = [[JsonItem(_flat(one), one.line)] if isinstance(one, YamlMapping) else [] for one in value]
        return (
            [case for some, one in zip(found, own, strict=True) for case in some or one] if any(found) else []
        )
    if not isinstance(value, YamlMapping):
        return []
    below = [case for key, one in value.items() for case in _cases_in(one, key)]
    if below or not is_case(case := _flat(value)):
        return below
    if name and "id" not in meanings(case):
        case["id"] = name
    return [JsonItem(case, value.line)]


def _flat(case: YamlMapping) -> YamlMapping:
    """`expected: {tools: …}` as `expected tools`. Numbers are as written, like the cells of a table."""
    found = YamlMapping()
    for key, value in case.items():
        if isinstance(value, YamlMapping) and _GROUPS.fullmatch(plain(key)):
            found |= {f"{key} {inner}": one for inner, one in _flat(value).items()}
        else:
            found[key] = case.written.get(key, value) if isinstance(value, int | float) else value
    return found
