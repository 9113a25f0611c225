"""Makes edits of what a person types: calls by their labels, such as 2b, and values as text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from inspector.core.demands import Effect
from inspector.core.errors import InputError
from inspector.core.jsontext import leaves, pointer
from inspector.core.trajectory import Key, place
from inspector.facts.gestures import points_of
from inspector.formats.fields import whole
from inspector.formats.run import Run, listed
from inspector.gold.edits import edit_operations, marks
from inspector.gold.edits.change import Edit, Revision, revise, written_call
from inspector.gold.edits.external_editor import ExternalEdit
from inspector.gold.json_style import typed_or_text
from inspector.values.geometry import shape_of
from inspector.workspace.task_lookup import find_call, find_task, keys_of_type, require_task
from inspector.workspace.workspace import Workspace


@dataclass
class EditRequest:
    """The gold, and which of its tasks the option `flag` is to change."""

    workspace: Workspace
    flag: str
    chosen_key: Key | None
    task_type: str | None
    note: Callable[[str], object]
    save_id: str | None
    external: ExternalEdit | None = None
    """The person's editor, once it has been opened."""

    @property
    def gold(self) -> Run:
        return self.workspace.require_gold()

    @property
    def key(self) -> Key:
        if self.chosen_key is None:
            raise InputError(f"{self.flag} needs --task.")
        return self.chosen_key

    def call(self, name: str) -> int:
        return find_call(self.gold, self.key, name)

    def set_value(self, call: str, argument: str, text: str) -> Revision:
        index, wanted = self.call(call), _pointer(argument)
        arguments = self.gold.trajectory(self.key).calls[index].arguments
        path, old = next((both for both in leaves(arguments) if pointer(both[0]) == wanted), (None, None))
        if path is None and wanted.count("/") > 1:
            raise InputError(f"call {call} has no value at {wanted}. --patch can add one.")
        value = text if isinstance(old, str) else typed_or_text(text)
        return partial(edit_operations.set_argument, index, path or (wanted[1:],), value)

    def copy(self, call: str) -> Revision:
        run, key = self._attempt()
        index = find_call(run, key, call)
        step = place(run.trajectory(key), index)[0]
        return partial(edit_operations.add_call, step, written_call(run, key, index))

    def replace(self, old: str, new: str) -> Edit:
        revision = partial(edit_operations.replace_text, old, new)
        return revise(self.gold, self._keys(), f"replace {old} by {new}", revision)

    def accept(self, call: str) -> Revision:
        """Accepts the values of the first trial that has wrong ones."""
        index, (run, _) = self.call(call), self._attempt()
        for attempt in self.workspace.diagnose_all(run, self.workspace.trials_of(run, self.key.id)):
            pair = attempt.diagnosis.pair_of("gold", index)
            if pair and (found := [one for one in pair.differences if not one.is_harmless]):
                self.note(f"Accepting the values of {run.name} {attempt.key}.")
                arguments = run.trajectory(attempt.key).calls[pair.model].arguments
                return partial(marks.accept_differences, index, found, arguments)
        raise InputError(f"{run.name} has no wrong value for call {call}. --accept-value accepts any value.")

    def accept_value(self, call: str, argument: str, text: str) -> Revision:
        return partial(marks.accept_value, self.call(call), _pointer(argument), typed_or_text(text))

    def set_optional(self, target: str, optional: bool) -> Revision:
        """`target` is a call, or one of its values, as in 2b/limit."""
        call, slash, rest = target.partition("/")
        index = self.call(call)
        if not slash:
            return partial(marks.set_call_optional, index, optional)
        places = [pointer(path) for path, _ in leaves(self.gold.trajectory(self.key).calls[index].arguments)]
        if optional and "*" not in rest and not any(f"{one}/".startswith(f"/{rest}/") for one in places):
            known = listed(one[1:] for one in places) or "none"
            raise InputError(f"call {call} has no argument {rest}. It has {known}.")
        return partial(marks.set_argument_optional, index, f"/{rest}", optional)

    def demand_inside(self, call: str, text: str) -> Revision:
        index, box = self.call(call), shape_of(text, ("box",))
        if text == "none":
            return partial(marks.demand_inside, index, None)
        if box is None or box.kind != "box":
            raise InputError(f"--inside takes a box such as 10,20,110,50, or none, and not {text[:60]}.")
        if not (points := points_of(self.gold.trajectory(self.key), index)):
            raise InputError(f"call {call} has no point, so it cannot demand one inside a region.")
        if (box.space == "0-1") != (points[0].space == "0-1"):
            raise InputError(
                f"call {call} counts in {points[0].space}. Give the box in the same coordinates."
            )
        return partial(marks.demand_inside, index, [*map(whole, box.bounds)])

    def set_effect(self, tool: str, effect: Effect) -> Edit:
        calling = set(marks.tasks_calling(tool, self.gold, self.workspace.runs))
        if keys := [key for key in self._keys() if key in calling or self.chosen_key]:
            return marks.effect_edit(self.gold, keys, tool, effect)
        raise InputError(f"neither the gold nor a --run calls {tool}. Give its whole name, or name a --task.")

    def _keys(self) -> list[Key]:
        """Every task, unless a task or a type was chosen."""
        return [key for key in keys_of_type(self.gold, self.task_type) if self.chosen_key in (None, key)]

    def _attempt(self) -> tuple[Run, Key]:
        """The task's first trial in the first run."""
        if not self.workspace.runs:
            raise InputError(f"{self.flag} needs --run.")
        require_task(run := self.workspace.runs[0], self.key.id)
        return run, find_task(run, self.key.id)


def _pointer(text: str) -> str:
    return f"/{text.removeprefix('/')}"
