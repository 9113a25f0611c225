"""`m3inspect lint`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import click
from rich.text import Text

from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import json_option
from inspector.cli.options.gold import GoldOptions, gold_options
from inspector.cli.output import note, print_all, print_json
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.gold.editor import Editor
from inspector.gold.lint.finding import LintFinding
from inspector.gold.lint.fixing import safe_fixes
from inspector.gold.lint.report import LintReport, finding_json, lint_gold
from inspector.gold.lint.rules import RULES
from inspector.gold.lint.text import SIGNS, finding_counts, finding_line
from inspector.workspace.annotations.entries import Waiver
from inspector.workspace.task_lookup import find_task, keys_of_type

_RULE = click.Choice(list(RULES))


@click.command("lint")
@gold_options
@click.option("--fix", is_flag=True, help="Apply the safe fixes, and save.")
@click.option("--waive", type=_RULE, metavar="RULE", help="Waive a rule for --task or --type, with --reason.")
@click.option("--unwaive", type=_RULE, metavar="RULE", help="Take a waiver back.")
@click.option("--task", metavar="ID", help="Only this task.")
@click.option("--type", "task_type", metavar="TYPE", help="Only tasks of this type.")
@click.option(
    "--rule", "rules", type=_RULE, metavar="RULE", multiple=True, help="Only this rule. Can be repeated."
)
@click.option("--reason", default="", help="Why the rule is waived, or the fixes are made.")
@click.option("--waived", is_flag=True, help="List waived findings too.")
@json_option
def command(
    options: GoldOptions,
    fix: bool,
    waive: str | None,
    unwaive: str | None,
    task: str | None,
    task_type: str | None,
    rules: tuple[str, ...],
    reason: str,
    waived: bool,
    as_json: bool,
) -> int:
    """Print a gold set's defects. Exit 1 if any is an error.

    With two runs or more, this includes where they agree against the gold, strongest evidence first.
    Of a run that holds its own gold, that gold is checked.
    """
    option_rules.at_most_one("--waive", "--unwaive")
    if not (waive or fix):
        option_rules.warn_unused("without --waive or --fix", "--reason")
    workspace = options.open(unwrap=lambda _: True)
    if len(workspace.runs) < 2:
        option_rules.warn_unused("with one run: `models-disagree` needs two", "--run")
    gold, reviews = workspace.require_gold(), options.reviews(options.gold)
    task = task and find_task(gold, task).id
    keys = {key for key in keys_of_type(gold, task_type) if task in (None, key.id)}
    chosen = partial(_chosen, None if task is task_type is None else keys, rules)
    if rule := waive or unwaive:
        if (task is None) == (task_type is None) or (waive and not reason.strip()):
            raise click.UsageError("A waiver needs either --task or --type, and a new one needs --reason.")
        why, name = reason if waive else "", task or task_type or ""
        reviews.add(Waiver(rule=rule, scope="task" if task else "type", name=name, reason=why), options.who)

    lint = chosen(lint_gold(workspace, reviews))
    if fix and (edit := safe_fixes(gold, lint.standing)).changes:
        editor = Editor(gold)
        editor.apply(edit)
        editor.save(options.who, reason or "lint --fix")
        note(f"Fixed {counted(len(edit.changes), 'task')}: {edit.summary}. `edit --undo` takes it back.")
        lint = chosen(lint_gold(workspace.with_gold(editor.gold), reviews))
    if as_json:
        print_json(
            [*map(finding_json, lint.standing), *(finding_json(*both) for both in lint.waived if waived)]
        )
    else:
        print_all(_lines(lint, waived, gold.path), wrap=False)
    return int(any(finding.severity == "error" for finding in lint.standing))


def _chosen(keys: set[Key] | None, rules: Sequence[str], lint: LintReport) -> LintReport:
    def wanted(finding: LintFinding) -> bool:
        return (keys is None or finding.key in keys) and (not rules or finding.rule in rules)

    return LintReport([*filter(wanted, lint.standing)], [both for both in lint.waived if wanted(both[0])])


def _lines(lint: LintReport, waived: bool, path: Path) -> Iterator[Text]:
    lines = []
    shown = [*((finding, None) for finding in lint.standing), *(lint.waived if waived else ())]
    suggested = False
    for (key, from_runs), group in groupby(
        shown, key=lambda both: (both[0].key, both[0].evidence is not None)
    ):
        if from_runs and not suggested:
            lines.append(
                Text("Where the runs agree against the gold, strongest evidence first:", TERMINAL.muted)
            )
            suggested = True
        lines.append(Text(one_line(str(key or path)), "bold"))
        for finding, waiver in group:
            how = "--fix" if finding.fix and finding.fix.safe else ""
            how = "edit --carry" if finding.rule == "stale-value" else how
            lines.append(Text.assemble("  ", finding_line(finding, TERMINAL, waiver, how)))
    tasks = len({finding.key for finding in lint.standing if finding.key})
    total = f"{finding_counts(lint.standing)} in {counted(tasks, 'task')}" if lint.standing else "No defects"
    counts = Counter((finding.severity, finding.rule) for finding in lint.standing)
    if len(counts) > 1:
        lines += [
            Text(),
            *(Text(f"{n:>6,} {SIGNS[kind]} {rule}") for (kind, rule), n in sorted(counts.items())),
        ]
    lines.append(Text(total + (f"; {len(lint.waived):,} waived." if lint.waived else "."), "bold"))
    yield Text("\n").join(lines)
