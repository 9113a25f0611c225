"""A gold task against the others of its type, whose defects come in families."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from inspector.core.jsontext import pointer
from inspector.core.settings import Settings
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Step, Trajectory, label, short_name
from inspector.gold.edits.edit_operations import ABSENT
from inspector.gold.text.descriptions import both_values
from inspector.values.differences import differences

_MOST_LINES = 200


def outline(task: Trajectory, family: Sequence[Trajectory], palette: Palette) -> Text:
    """The task's steps as a line of tool names. A step that most of the family lacks stands out."""
    steps = []
    for step in task.steps:
        tools = Counter(short_name(call.name) for call in step.calls)
        words = "+".join(one_line(tool, 16) + (f"×{n}" if n > 1 else "") for tool, n in tools.items())
        shared = sum(_tools(step) in map(_tools, other.steps) for other in family)
        steps.append(
            Text(words or "(empty)", palette.muted if 2 * shared > len(family) else f"bold {palette.weak}")
        )
    return Text(" → ", palette.faint).join(steps)


def departures(task: Trajectory, siblings: Sequence[Trajectory], palette: Palette) -> list[Text]:
    """The tools and arguments that nearly all siblings have and the task lacks, and the reverse."""
    if not siblings:
        return [Text("No other task has this type.", palette.muted)]
    own, counts = _features(task), Counter(feature for other in siblings for feature in _features(other))
    tools, total = {tool for tool, _ in own}, len(siblings)
    lacking = [
        (f, n)
        for f, n in counts.items()
        if f not in own and n >= 0.75 * total and (not f[1] or f[0] in tools)
    ]
    alone = [f for f in own if not counts[f] and (not f[1] or counts[f[0], ""])]
    found = [f"{n} of {total} siblings {_words(feature)}; {task.id} does not." for feature, n in lacking]
    found += [f"No siblings {_words(feature)}; {task.id} does." for feature in alone]
    same = [Text(one_line(f"{task.id} uses the same tools and arguments as its siblings."), palette.muted)]
    return [Text(one_line(words), palette.weak) for words in found] or same


def against_sibling(task: Trajectory, sibling: Trajectory, palette: Palette) -> list[Text]:
    """The differences between each call and the sibling's next call of the same tool."""
    heading = Text.assemble(
        "\n",
        (one_line(task.id), f"bold {palette.gold}"),
        " → ",
        (one_line(sibling.id), f"bold {palette.model}"),
    )
    lines, spare = [heading], list(sibling.calls)
    for n, call in enumerate(task.calls):
        lines.append(Text.assemble((f"{label(task, n)} ", palette.gold), (one_line(call.name), "bold")))
        other = next((one for one in spare if one.name == call.name), None)
        if other is None:
            lines[-1].append("  only here", palette.weak)
            continue
        spare.remove(other)
        for one in differences(call.arguments, other.arguments, Settings()):
            ours, theirs = both_values(
                ABSENT if one.gold_path is None else one.gold, ABSENT if one.model_path is None else one.model
            )
            lines.append(
                Text.assemble(
                    (f"    {one_line(pointer(one.path)[1:])}  ", palette.muted),
                    (ours, palette.gold),
                    " → ",
                    (theirs, palette.model),
                )
            )
    lines += [
        Text.assemble((one_line(call.name), "bold"), ("  only in the sibling", palette.weak))
        for call in spare
    ]
    return lines[:_MOST_LINES]


def _tools(step: Step) -> set[str]:
    return {call.name for call in step.calls}


def _features(task: Trajectory) -> dict[tuple[str, str], None]:
    return {
        (call.name, key): None
        for call in task.calls
        for key in ("", *(call.arguments if isinstance(call.arguments, dict) else ()))
    }


def _words(feature: tuple[str, str]) -> str:
    return f"pass `{feature[1]}` to {feature[0]}" if feature[1] else f"call {feature[0]}"
