"""The sections in which `--help` and the reference list a command's options."""

import click

UNSORTED = "Options"
_LONG_LIST = 10
_SHARED = {
    "Reading the files": "--gold --pair-by --config --format --encoding --strict --media",
    "Similarity": "--encoder --tau-weak --tau-strong",
}
OWN = {
    "show": {"What to print": "--results --transcript --side --find", "A page": "--html --force"},
    "compare": {
        "Gates": "--fail-on-regression --fail-under --fail-over",
        "Reports": "--html --markdown --junit --csv --trials-csv --force",
    },
    "lint": {
        "Which findings": "--task --type --rule --waived",
        "Fixing and waiving": "--fix --waive --unwaive --reason --annotator",
    },
    "edit": {
        "Changing values": "--set --replace --editor --patch",
        "Changing calls and steps": "--delete --delete-step --move --split --merge --copy",
        "Changing what the gold demands": "--accept --accept-value --optional --required --reads --changes",
        "Candidates and duplicates": "--take --refuse --keep",
        "Carrying a change through": "--carry --no-rerun --yes",
        "Saving and history": "--dry-run --out --reason --annotator --history --undo --save",
    },
    "review": {
        "Verdicts": "--verdict --settle --note",
        "Sharing the tasks out": "--assign --overlap --unassign",
        "Pairs of calls": "--pin --forbid --release",
        "Export": "--export --force",
    },
    "run": {
        "Limits": "--max-steps --max-calls --jobs",
        "Lessons": "--lessons --learn --memory --teacher",
        "Which lessons": "--stream --top --min-similarity --own-lessons --no-map",
    },
    "judge": {"Your own score": "--override --reason --annotator"},
    "attribute": {"Your own correction": "--as --visual --logical --annotator"},
    "lessons": {
        "Changing lessons": "--edit --merge --guideline --delete --restore",
        "Import and export": "--import --export --force",
        "What a task would be given": "--for --task --map --top --min-similarity",
    },
}


def option_sections(command: click.Command, context: click.Context) -> dict[str, list[tuple[str, str]]]:
    """Each option's usage and help, by section. A short list stays whole."""
    options = (one for one in command.get_params(context) if isinstance(one, click.Option))
    rows = {one.opts[0]: row for one in options if (row := one.get_help_record(context))}
    tables = OWN.get(command.name or "", {}) | _SHARED if len(rows) > _LONG_LIST else {}
    sections = {title: [rows.pop(f) for f in flags.split() if f in rows] for title, flags in tables.items()}
    return {title: own for title, own in ({UNSORTED: [*rows.values()]} | sections).items() if own}


def write_options(command: click.Command, context: click.Context, formatter: click.HelpFormatter) -> None:
    for title, rows in option_sections(command, context).items():
        with formatter.section(title):
            formatter.write_dl(rows)
