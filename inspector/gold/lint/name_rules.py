"""The rules on names: those that calls gave to things, and those that the question dictates."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from inspector.core.jsontext import Path, children, key_of, leaves, plain_key
from inspector.core.schemas import schema_of, server_of
from inspector.core.text.embedded_images import fold_images
from inspector.core.trajectory import file_name, label
from inspector.facts.failures import has_failed
from inspector.facts.resource_graph import ResourceUse, created_noun, is_file_name, stem
from inspector.gold.lint.finding import LintFinding
from inspector.gold.lint.linted_record import LintedRecord, use_instead

_HANDLE_KEY = re.compile(r"(.{3,})(id|name)")
_ID_KEY = re.compile(r"(^|[_-])(ids?|ID)$|[a-z](Ids?|IDs?)$")
_ID = re.compile(r"(?=.*\d)[\w#-]{4,64}")
_WORD = re.compile(r"\w+")
_PATH = re.compile(r"(?<![\w./:<>{}~-])[\w./<>{}~-]{0,200}[\w/>}]")
_QUOTED = r"""["'`“]([\w./-]+)["'`”]"""
_QUOTED_FOLDER = re.compile(
    rf"(?:folder|directory)(?: named| called)? {_QUOTED}|{_QUOTED} (?:folder|directory)"
)
_SAVING = re.compile(r"\b(?:sav|writ|stor|export|put|output|download|creat|plac)\w*[^.!?]*$", re.IGNORECASE)
_OUTPUT_FOLDER_KEY = re.compile(r"(?:out|save|dest|target|download).*(?:path|dir|directory|folder)")
_LOOK_BACK = 160


class _Created(NamedTuple):
    """Something that a call made, and the name or id that it got."""

    call: int
    name: str


def unknown_handle(task: LintedRecord) -> Iterator[LintFinding]:
    """A name that was there before, or that the question or a result gives, is of another thing."""
    created = _created(task)
    if not created:
        return
    uses: dict[tuple[str, str, str], list[ResourceUse]] = defaultdict(list)
    for n, call in enumerate(task.trajectory.calls):
        for path, value in leaves(call.arguments):
            if type(value) in (str, int) and _HANDLE_KEY.fullmatch(key_of(path)):
                uses[server_of(call.name), key_of(path), str(value)].append(ResourceUse(n, path, value))
    given = _GivenNames(task)
    creators = {one.call for some in created.values() for one in some}
    names = {one.name for some in created.values() for one in some}
    # The call that gives a thing its name does not use it.
    used = {name for (_, _, name), own in uses.items() if any(use.call not in creators for use in own)}
    for (server, key, name), own in uses.items():
        noun, first = re.sub("(id|name)$", "", key), own[0].call
        things = [
            one
            for (where, made), some in created.items()
            if where == server and made.endswith(noun)
            for one in some[:1] + some[-1:]
            if one.call < first
        ]
        if not things or not name or name in names:
            continue
        thing = things[-1]
        # Another name may be that of a thing that existed, unless the new one goes unused or is nearly it.
        is_suspect = (
            key.endswith("id") or thing.name not in used or get_close_matches(name, [thing.name], cutoff=0.7)
        )
        if is_suspect and not given.before(first, name):
            maker = label(task.trajectory, thing.call)
            message = f"uses the {noun} {name}, but call {maker} created {thing.name}."
            yield task.finding(message, first, use_instead(own, thing.name), own[0].path)


def id_from_nowhere(task: LintedRecord) -> Iterator[LintFinding]:
    """An id that no model could know. An image, or a result that was not kept, may have given any id."""
    trajectory = task.trajectory
    if (
        trajectory.images
        or not trajectory.question.strip()
        or not any(call.result for call in trajectory.calls)
    ):
        return
    given, known = _GivenNames(task), set[str]()
    for n, call in enumerate(trajectory.calls):
        for path, value in leaves(call.arguments):
            if not _is_id(path, value) or (name := str(value)) in known:
                continue
            known.add(name)
            # A call that creates something may choose its id.
            if not (created_noun(call.name) or given.before(n, name) or name in _described(task, call.name)):
                message = f"uses the id {name}, which is in neither the question nor an earlier result."
                yield task.finding(message, n, path=path)
        if call.result is None or fold_images(call.result) != call.result:
            return


def _is_id(path: Path, value: object) -> bool:
    key = next((part for part in reversed(path) if isinstance(part, str)), "")
    return type(value) in (str, int) and bool(_ID_KEY.search(key) and _ID.fullmatch(str(value)))


def _described(task: LintedRecord, tool: str) -> str:
    schema = schema_of(tool, task.schemas)
    return json.dumps(schema.as_json(), ensure_ascii=False, separators=(",", ":")) if schema else ""


def _created(task: LintedRecord) -> dict[tuple[str, str], list[_Created]]:
    """By server and noun. A server's id counts only if all results were kept, as any may give others."""
    calls, created = task.trajectory.calls, defaultdict(list)
    named = {r.producer: r.name for r in task.graph.resources if r.kind == "handle" and r.named_at}
    all_kept = all(call.result is not None for call in calls)
    for n, call in enumerate(calls):
        if noun := created_noun(call.name):
            name = named.get(n) or (all_kept and not has_failed(call) and _id_in(call.result or "", noun))
            if name:
                created[server_of(call.name), noun].append(_Created(n, name))
    return created


def _id_in(result: str, noun: str) -> str | None:
    try:
        members = children(json.loads(result))
        return next(
            (str(value) for key, value in members if plain_key(str(key)) in ("id", f"{noun}id")), None
        )
    except (ValueError, RecursionError):
        return None


class _GivenNames:
    """The names that the question and the results hold."""

    def __init__(self, task: LintedRecord) -> None:
        told = [task.instructions, *(turn.text for turn in task.trajectory.turns if turn.role != "agent")]
        results = ((call.result or "").replace("\\n", " ") for call in task.trajectory.calls)
        self._texts = ["\n".join(told), *results]

    @cached_property
    def _first_with(self) -> dict[str, int]:
        """For each word, the first text that holds it."""
        numbered = reversed(list(enumerate(self._texts)))
        return {word: n for n, text in numbered for word in _WORD.findall(text.casefold())}

    def before(self, call: int, name: str) -> bool:
        return all(self._first_with.get(word, call + 1) <= call for word in _WORD.findall(name.casefold()))


class _Output(NamedTuple):
    """A file or folder that the gold writes to. A folder has no `name`."""

    folder: str
    name: str
    uses: list[ResourceUse]


def ignored_instruction(task: LintedRecord) -> Iterator[LintFinding]:
    """The question says where to save something, and no call saves anything there."""
    question = task.trajectory.question
    if not (places := list(_dictated_places(task))):
        return
    outputs = _outputs(task)
    texts = [v for call in task.trajectory.calls for _, v in leaves(call.arguments) if isinstance(v, str)]
    for written, folder, name in places:
        is_exact = bool(name) and not re.search("[<{]", name)
        ending = name.rpartition(".")[2].lower()
        fitting = [one for one in outputs if not one.name or one.name.lower().endswith(ending)]
        if folder and not any(_is_under(one.folder, folder) for one in fitting):
            rivals = [one for one in fitting if not one.folder or f"{one.folder}/" not in question]
        elif is_exact and not any(name in text for text in texts):
            rivals = [one for one in fitting if one.name and one.name not in question]
        else:
            continue
        if rivals:
            rival, use = rivals[-1], rivals[-1].uses[0]
            home = posixpath.dirname(written) if name else written
            right = home or posixpath.dirname(use.value)
            if rival.name:
                right = posixpath.join(right, name if is_exact else rival.name)
            message = f"saves to {use.value}, where the question names {written}."
            yield task.finding(message, use.call, use_instead(rival.uses, right), use.path)


def _dictated_places(task: LintedRecord) -> Iterator[tuple[str, str, str]]:
    """Each path after a word such as `save`: as it is written, its folder, and its file name or pattern."""
    question = task.trajectory.question
    read = {r.name for r in task.graph.resources if r.producer is None}
    paths = [(m.start(), m[0]) for m in _PATH.finditer(question) if re.search("[./]", m[0])]
    paths += [(m.start(), f"{(m[1] or m[2]).rstrip('/')}/") for m in _QUOTED_FOLDER.finditer(question)]
    for start, written in paths:
        # The dots of other file names end no sentence.
        before = re.sub(r"\.(?=\S)", "", question[max(0, start - _LOOK_BACK) : start])
        name = file_name(written) if is_file_name(written) else ""
        is_folder = written.startswith(("./", "../", "~/", "/")) or written.endswith("/")
        is_input = name in read or stem(written) in task.own_stems
        if (name or is_folder) and not is_input and _SAVING.search(before):
            yield written, _normal(posixpath.dirname(written) if name else written), name


def _outputs(task: LintedRecord) -> list[_Output]:
    places: dict[str, list[ResourceUse]] = defaultdict(list)
    written = {r.reference for r in task.graph.resources if r.is_file and r.named_at}
    for n, call in enumerate(task.trajectory.calls):
        for path, value in leaves(call.arguments):
            if isinstance(value, str) and (value in written or _OUTPUT_FOLDER_KEY.fullmatch(key_of(path))):
                places[value].append(ResourceUse(n, path, value))
    return [
        _Output(_normal(value.removesuffix(name)), name, uses)
        for value, uses in places.items()
        for name in [file_name(value) if "." in file_name(value).lstrip(".") else ""]
    ]


def _normal(folder: str) -> str:
    """A folder without `./` and outer slashes. The current folder is empty."""
    return posixpath.normpath(folder.replace("\\", "/") or ".").strip("/").removeprefix("~/").rstrip(".")


def _is_under(folder: str, wanted: str) -> bool:
    """An absolute path may spell out where a relative one starts."""
    return f"/{wanted}/" in f"/{folder}/"
