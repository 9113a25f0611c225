"""Finds the calls that only wrote working files, which change nothing for anyone else."""

import re

from inspector.core.jsontext import leaves
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.free_names import is_local
from inspector.facts.resource_graph import Resource, is_image
from inspector.facts.targets import targets
from inspector.facts.tool_names import RENDERS, name_words

_OUTSIDE = re.compile(r"/(?!tmp/)|~|[a-zA-Z]:|(.*/)?\.\./")


def scratch_calls(attempt: AttemptAndGold) -> set[int]:
    """The model's extra changes that touch only new files in its work folder, none of which it delivers.

    A file is delivered when the reply names it, or when a call that is a real change takes it.
    """
    things, calls = attempt.model_things, attempt.model.calls
    extra = [
        m
        for m, effect in enumerate(attempt.model_effects)
        if not effect.reads and m not in attempt.stands_for and m not in attempt.failed and is_local(calls[m])
    ]
    if not extra:
        return set()
    own = {
        name
        for name, (first, *_) in things.named.items()
        if first.is_file and not things.existed(first) and first.producer not in attempt.stands_for
        if _is_in_work_folder(first, attempt.model.work_dir) and name not in attempt.model.final_reply
    }
    written = {m: _written(attempt, m) for m in extra}
    scratch = {m for m, names in written.items() if names is not None and names <= own}
    # Latest first, so that a file which goes into a delivered file counts as delivered too.
    for resource in reversed(things.graph.resources):
        changers = (
            m for m in resource.consumers if not attempt.model_effects[m].reads and m not in attempt.failed
        )
        if any(m not in scratch and m not in attempt.stands_for for m in changers):
            scratch.discard(-1 if resource.producer is None else resource.producer)
    return scratch


def _written(attempt: AttemptAndGold, model: int) -> set[str] | None:
    """The files that a call writes to, or None if it changes something else."""
    call = attempt.model.calls[model]
    if (made := attempt.model_things.made.get(model)) and all(resource.is_file for resource in made):
        is_named = any(resource.named_at for resource in made)
        if is_named or _renders(attempt, model):
            return {resource.name for resource in made}
    if _renders(attempt, model):
        return set()
    names = set(targets(call)[:1])
    return names if names and names <= attempt.model_things.named.keys() else None


def _renders(attempt: AttemptAndGold, model: int) -> bool:
    call = attempt.model.calls[model]
    has_image = any(isinstance(value, str) and is_image(value) for _, value in leaves(call.arguments))
    return has_image and not RENDERS.isdisjoint(name_words(call.name))


def _is_in_work_folder(file: Resource, work_dir: str) -> bool:
    path = file.reference.removeprefix("file://").replace("\\", "/")
    return not _OUTSIDE.match(path) or (bool(work_dir.strip("./")) and f"/{work_dir.strip('./')}/" in path)
