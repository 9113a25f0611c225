"""Writes the pages that come from the code: `python -m scripts.reference`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from inspector.cli.main import GROUPS, commands
from inspector.cli.options.common import run_options, unaligned_run_options
from inspector.cli.sections import UNSORTED, option_sections
from inspector.tui.help import key_names
from inspector.tui.key_index import key_index

DOCS = Path(__file__).parents[1] / "docs"

_COMMON_FROM = 3
_MADE = "<!-- Written by `python -m scripts.reference`. -->"
_COMMANDS = """# Commands

Results go to standard output, progress and warnings to standard error. `--json` prints [one value](json.md).
The exit code is 0 when all is well, 1 when a check failed, 2 for bad usage or input, 3 when an outside
service failed, and 70 for a bug in m3inspect.

`--task` takes a task's id, or any part of it that no other id has. The options that a command lists under
*Also* are described [at the end](#run-options)."""
_KEYS = """# Keys

`?` shows the main keys in the app. `ctrl+p` opens the palette, which finds every action, also one without a
key, by its words or its id. Digits choose a tab, `tab` goes to the next pane, `enter` goes in and `esc` comes
back. A key has one meaning on every screen, except that `y` and `n` answer where a question is asked.

`[keys]` in the [settings](settings.md) gives an id other keys, with spaces between them. The footer, the help
and the palette follow. Dialogs keep their keys, and sentences on screen name the default ones.

```toml
[keys]
problem.next = "space n"
verify = "ctrl+g"
compare = "C"
```"""


def pages() -> dict[Path, str]:
    parts = {"commands.md": _command_parts(), "keys.md": _key_parts()}
    return {DOCS / name: "\n\n".join([_MADE, *some]) + "\n" for name, some in parts.items()}


def _command_parts() -> Iterator[str]:
    root = click.Context(commands, info_name="m3inspect")
    found = {name: one for name in commands.list_commands(root) if (one := commands.get_command(root, name))}
    reading = _options(click.command("any")(unaligned_run_options(lambda options: None)))
    every = _options(click.command("any")(run_options(lambda options: None)))
    groups = {"run": reading, "alignment": [row for row in every if row not in reading]}
    uses = Counter(tuple(row) for command in found.values() for row in _options(command))
    taken = {usage for usage, _ in every}
    common = [[*row] for row, count in uses.items() if count >= _COMMON_FROM and row[0] not in taken]
    yield _COMMANDS
    yield "\n".join(
        f"- {heading}: " + " · ".join(f"[{name}](#{name})" for name in names)
        for heading, names in GROUPS.values()
    )
    for heading, names in GROUPS.values():
        yield f"## {heading}"
        for name in names:
            yield from _one_command(found[name], groups, [*common, *every])
    for title, group in (groups | {"common": common}).items():
        yield f"## {title.capitalize()} options"
        yield _table(["Option", "Does"], group)


def _one_command(
    command: click.Command, groups: dict[str, list[list[str]]], common: list[list[str]]
) -> Iterator[str]:
    """An option that many commands share is only named, and a whole group of them linked."""
    pieces = command.collect_usage_pieces(click.Context(command))[1:]
    yield f"### {command.name}"
    yield f"`{' '.join([f'm3inspect {command.name}', *pieces]).strip()}`"
    for paragraph in (command.help or "").split("\n\n"):
        lines = [line.strip() for line in paragraph.strip().splitlines()]
        yield "\n".join(f"    {line}" for line in lines[1:]) if lines[0] == "\b" else " ".join(lines)
    linked = {title: group for title, group in groups.items() if all(r in _options(command) for r in group)}
    grouped = [row for group in linked.values() for row in group]
    rows = []
    for title, section in _sections(command).items():
        if own := [row for row in section if row not in common]:
            rows += own if title == UNSORTED else [[f"**{title}**", ""], *own]
    if rows:
        yield _table(["Option", "Does"], rows)
    named = [row[0] for row in _options(command) if row in common and row not in grouped]
    if also := [*named, *(f"the [{one} options](#{one}-options)" for one in linked)]:
        yield f"Also: {', '.join(also)}."


def _options(command: click.Command) -> list[list[str]]:
    return [row for section in _sections(command).values() for row in section]


def _sections(command: click.Command) -> dict[str, list[list[str]]]:
    return {
        title: [[f"`{usage}`", words.replace("  ", " ")] for usage, words in rows if "--help" not in usage]
        for title, rows in option_sections(command, click.Context(command)).items()
    }


def _key_parts() -> Iterator[str]:
    yield _KEYS
    for title, bindings in key_index().items():
        yield f"## {title}"
        yield _table(
            ["Keys", "Does", "Id"],
            [
                [
                    " ".join(f"`{key}`" for key in key_names(binding, {}).split()),
                    binding.tooltip or binding.description.capitalize(),
                    f"`{binding.id}`",
                ]
                for binding in bindings
            ],
        )


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows))
    return "\n".join([next(lines), "|---" * len(header) + "|", *lines])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
