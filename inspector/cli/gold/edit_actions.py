"""The changes that `m3inspect edit` can make: an option and a function each."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from inspector.cli.options.common import FILE
from inspector.cli.output import note, warn
from inspector.core.demands import Effect
from inspector.core.errors import InputError, reason
from inspector.core.jsontext import leaves, pointer
from inspector.core.storage.disk import decode_text
from inspector.core.trajectory import Key, place
from inspector.formats.run import Run, listed
from inspector.gold.curation import set_taken
from inspector.gold.edits import edit_operations, marks
from inspector.gold.edits.change import Edit, Revision, keep_one, revise, written_call
from inspector.gold.edits.external_editor import ExternalEdit
from inspector.gold.history import History
from inspector.gold.json_style import typed_or_text, typed_value
from inspector.gold.undo import undo_save
from inspector.workspace.task_lookup import find_call, find_task, require_task
from inspector.workspace.workspace import Workspace


class EditRequest:
    """The gold and the options that say which of its tasks are meant."""

    def __init__(
        self, workspace: Workspace, key: Key | None, task_type: str | None, save_id: str | None
    ) -> None:
        self.workspace, self.gold, self.save_id = workspace, workspace.require_gold(), save_id
        self.chosen_key, self._task_type = key, task_type
        self.external: ExternalEdit | None = None
        self._action = ""

    def edit(self, name: str, value: Any) -> Edit:
        self._action = ACTIONS[name].flag
        made = ACTIONS[name].make(self, value)
        if isinstance(made, Edit):
            return made
        parts = value if isinstance(value, tuple) else [getattr(value, "name", value)]
        return revise(self.gold, [self.key], " ".join([self._action[2:], *map(str, parts)]), made)

    @property
    def key(self) -> Key:
        if self.chosen_key is None:
            raise click.UsageError(f"{self._action} needs --task.")
        return self.chosen_key

    @property
    def keys(self) -> list[Key]:
        """Every task, unless --task or --type limits them."""
        summaries = self.gold.summaries
        if self._task_type not in (None, *(types := {summary.type for summary in summaries.values()})):
            known = listed(sorted(types), 30)
            raise InputError(f"{self.gold.path}: no task has the type {self._task_type}. The types: {known}.")
        return [
            k
            for k, s in summaries.items()
            if self.chosen_key in (None, k) and self._task_type in (None, s.type)
        ]

    def call(self, name: str) -> int:
        return find_call(self.gold, self.key, name)

    def attempt(self) -> tuple[Run, Key]:
        """The task's first trial in the first run."""
        if not self.workspace.runs:
            raise click.UsageError(f"{self._action} needs --run.")
        require_task(self.workspace.runs[0], self.key.id)
        return self.workspace.runs[0], find_task(self.workspace.runs[0], self.key.id)

    @property
    def kept_text(self) -> str:
        """What to add to an error that comes after a person has typed in their editor."""
        return f" Your text is kept in {self.external.path}." if self.external else ""

    def close(self) -> None:
        if self.external:
            self.external.close()


def _patch(request: EditRequest, file: Path) -> Revision:
    try:
        data = sys.stdin.buffer.read() if file == Path("-") else file.read_bytes()
        return partial(edit_operations.patch, typed_value(decode_text(data, file)))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {reason(error)}") from None


def _editor(request: EditRequest, _: bool) -> Edit:
    external = ExternalEdit(request.gold, request.key)
    edit, request.external = external.run(), external
    return edit


def _set(request: EditRequest, given: tuple[str, str, str]) -> Revision:
    index = request.call(given[0])
    place = _pointer(given[1])
    arguments = request.gold.trajectory(request.key).calls[index].arguments
    path, old = next((both for both in leaves(arguments) if pointer(both[0]) == place), (None, None))
    if path is None and place.count("/") > 1:
        raise InputError(f"call {given[0]} has no value at {place}. --patch can add one.")
    value = given[2] if isinstance(old, str) else typed_or_text(given[2])
    return partial(edit_operations.set_argument, index, path or (place[1:],), value)


def _copy(request: EditRequest, name: str) -> Revision:
    run, key = request.attempt()
    index = find_call(run, key, name)
    return partial(
        edit_operations.add_call, place(run.trajectory(key), index)[0], written_call(run, key, index)
    )


def _replace(request: EditRequest, texts: tuple[str, str]) -> Edit:
    summary = f"replace {texts[0]} by {texts[1]}"
    return revise(request.gold, request.keys, summary, partial(edit_operations.replace_text, *texts))


def _accept(request: EditRequest, name: str) -> Revision:
    index, (run, _) = request.call(name), request.attempt()
    trials = [key for key in run.summaries if key.id == request.key.id]
    for attempt in request.workspace.diagnose_all(run, trials):
        pair = attempt.diagnosis.pair_of("gold", index)
        if pair and (found := [one for one in pair.differences if not one.is_harmless]):
            note(f"Accepting the values of {run.name} {attempt.key}.")
            arguments = run.trajectory(attempt.key).calls[pair.model].arguments
            return partial(marks.accept_differences, index, found, arguments)
    raise InputError(f"{run.name} has no wrong value for call {name}. --accept-value accepts any value.")


def _accept_value(request: EditRequest, given: tuple[str, str, str]) -> Revision:
    return partial(marks.accept_value, request.call(given[0]), _pointer(given[1]), typed_or_text(given[2]))


def _optional(optional: bool, request: EditRequest, target: str) -> Revision:
    name, slash, rest = target.partition("/")
    index = request.call(name)
    if not slash:
        return partial(marks.set_call_optional, index, optional)
    places = [
        pointer(path) for path, _ in leaves(request.gold.trajectory(request.key).calls[index].arguments)
    ]
    if optional and "*" not in rest and not any(f"{one}/".startswith(f"/{rest}/") for one in places):
        raise InputError(
            f"call {name} has no argument {rest}. It has {listed(p[1:] for p in places) or 'none'}."
        )
    return partial(marks.set_argument_optional, index, f"/{rest}", optional)


def _effect(effect: Effect, request: EditRequest, tool: str) -> Edit:
    calling = set(marks.tasks_calling(tool, request.gold, request.workspace.runs))
    keys = [key for key in request.keys if key in calling or request.chosen_key]
    if not keys:
        raise InputError(f"neither the gold nor a --run calls {tool}. Give its whole name, or name a --task.")
    return marks.effect_edit(request.gold, keys, tool, effect)


def _undo(request: EditRequest, _: bool) -> Edit:
    history = History(request.gold)
    for warning in history.warnings:
        warn(warning)
    undo = undo_save(request.gold, history, request.save_id, request.chosen_key and [request.chosen_key])
    note(f"Undoing the save by {undo.save.who} at {undo.save.at[:19]}: {'; '.join(undo.save.edits)}")
    if undo.loses_secret:
        warn("the history holds no secrets, so REDACTED stands where one was removed.")
    return undo.edit


def _pointer(text: str) -> str:
    return f"/{text.removeprefix('/')}"


class EditAction(NamedTuple):
    """An option of `edit`. `make` gives a whole edit, or a revision of --task's record."""

    flag: str
    metavar: str
    help: str
    make: Callable[[EditRequest, Any], Edit | Revision]
    type: Any = str


_TABLE = (
    EditAction(
        "--patch", "PATH", "Apply an RFC 6902 patch to its record; - is standard input.", _patch, FILE
    ),
    EditAction("--editor", "", "Open its record in $EDITOR.", _editor),
    EditAction("--set", "CALL ARGUMENT VALUE", "Set one value, such as 2b box/x1 40.", _set, (str, str, str)),
    EditAction(
        "--delete",
        "CALL",
        "Delete a call, such as 2b.",
        lambda r, call: partial(edit_operations.delete_call, r.call(call)),
    ),
    EditAction(
        "--delete-step",
        "STEP",
        "Delete a step with its calls.",
        lambda r, step: partial(edit_operations.delete_step, step - 1),
        int,
    ),
    EditAction(
        "--move",
        "CALL STEP",
        "Move a call to another step.",
        lambda r, to: partial(edit_operations.move_call, r.call(to[0]), to[1] - 1),
        (str, int),
    ),
    EditAction(
        "--split",
        "CALL",
        "Start a new step at a call.",
        lambda r, call: partial(edit_operations.split_step, r.call(call)),
    ),
    EditAction(
        "--merge",
        "STEP",
        "Merge a step with the next.",
        lambda r, step: partial(edit_operations.merge_steps, step - 1),
        int,
    ),
    EditAction("--copy", "CALL", "Add a call of the first --run as a new step.", _copy),
    EditAction("--accept", "CALL", "Accept the first --run's values for a gold call as right too.", _accept),
    EditAction(
        "--accept-value",
        "CALL ARGUMENT VALUE",
        "Accept this value as right too.",
        _accept_value,
        (str, str, str),
    ),
    EditAction(
        "--optional",
        "CALL[/ARGUMENT]",
        "Let a model leave out a call, such as 2b, or a value, such as 2b/limit.",
        partial(_optional, True),
    ),
    EditAction("--required", "CALL[/ARGUMENT]", "Demand it again.", partial(_optional, False)),
    EditAction(
        "--reads",
        "TOOL",
        "Say that a tool only reads, in each task that calls it.",
        partial(_effect, "reads"),
    ),
    EditAction("--changes", "TOOL", "Say that it changes something.", partial(_effect, "changes")),
    EditAction(
        "--take",
        "N",
        "Take the Nth change that `curate` proposed.",
        lambda r, n: partial(set_taken, n, True),
        int,
    ),
    EditAction("--refuse", "N", "Refuse it.", lambda r, n: partial(set_taken, n, False), int),
    EditAction(
        "--keep",
        "N",
        "Keep only the Nth record of a duplicated id.",
        lambda r, n: keep_one(r.gold, r.key, n),
        int,
    ),
    EditAction(
        "--replace", "OLD NEW", "Replace text in every task, or in --task or --type.", _replace, (str, str)
    ),
    EditAction("--undo", "", "Take back the last save, or its change to --task. Can be repeated.", _undo),
)
ACTIONS = {action.flag[2:].replace("-", "_"): action for action in _TABLE}
MARKS = ("accept", "accept_value", "optional", "required", "reads", "changes")
"""The actions that change what the gold demands, and mean nothing for a model's calls."""


def action_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds an option for each action. The command receives None for those that are not given."""
    for action in reversed(_TABLE):
        kind = {"type": action.type, "metavar": action.metavar} if action.metavar else {"is_flag": True}
        click.option(action.flag, default=None, help=action.help, **kind)(function)
    return function
