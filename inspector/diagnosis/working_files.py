"""Finds the calls that only write files for the attempt's own use."""

from inspector.core.jsontext import leaves
from inspector.diagnosis.free_names import NamedThings, is_in_work_folder, is_local
from inspector.facts.effects import is_acknowledgement
from inspector.facts.resource_graph import is_image
from inspector.facts.targets import target_of
from inspector.facts.tool_names import RENDERS, name_words


def working_pictures(things: NamedThings) -> set[int]:
    """The calls that make a new picture from another, and do not deliver it."""
    calls = things.trajectory.calls
    renders = [
        n
        for n, call in enumerate(calls)
        if not things.effects[n].reads and RENDERS.intersection(name_words(call.name))
        if any(isinstance(value, str) and is_image(value) for _, value in leaves(call.arguments))
    ]
    # One that names no output and only says `ok` may have written over its input.
    written = {
        n: {made.name for made in things.made.get(n, ())}
        for n in renders
        if n in things.made or not (calls[n].result and is_acknowledgement(calls[n].result or ""))
    }
    return _undelivered(things, written)


def working_files(things: NamedThings) -> set[int]:
    """The calls that touch only new files in the work folder, and deliver none of them."""
    written = {
        n: {made.name for made in things.made.get(n, ()) if made.named_at} or {target_of(call)}
        for n, call in enumerate(things.trajectory.calls)
        if not things.effects[n].reads
    }
    return _undelivered(things, written)


def _undelivered(things: NamedThings, written: dict[int, set[str]]) -> set[int]:
    """A file is delivered when the reply names it, or when a call that changes something else takes it."""
    if not written:
        return set()
    trajectory = things.trajectory
    own = {
        name
        for name, (first, *_) in things.named.items()
        if first.is_file and not things.existed(first) and is_in_work_folder(first, trajectory.work_dir)
        if name not in trajectory.final_reply and name.lower() not in things.question
    }
    found = {n for n, names in written.items() if names <= own and is_local(trajectory.calls[n])}
    # Latest first, so that a file which goes into a delivered file counts as delivered too.
    for resource in reversed(things.graph.resources):
        if any(n not in found and not things.effects[n].reads for n in resource.consumers):
            found.discard(-1 if resource.producer is None else resource.producer)
    return found
