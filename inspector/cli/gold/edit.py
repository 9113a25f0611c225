"""`m3inspect edit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from rich.console import RenderableType
from rich.text import Text

from inspector.align.alignment import Thresholds
from inspector.cli.gold.edit_actions import ACTIONS, MARKS, action_options, requested_edit
from inspector.cli.options import rules as option_rules
from inspector.cli.options import serving
from inspector.cli.options.common import FILE, json_option
from inspector.cli.options.gold import GoldOptions, gold_options
from inspector.cli.output import ON_STDERR, note, print_all, print_json, progress_bar, warn
from inspector.compare.edit_effect import RunEffect, TaskEffect, effect_json, run_effects, task_effects
from inspector.compare.output.edit_effect_text import effect_table, task_effect_lines
from inspector.core.errors import InputError
from inspector.core.text.palette import TERMINAL
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.execute.servers.config_file import load_servers
from inspector.formats.run import Run, listed
from inspector.gold.carrying.carry import CarriedEdit, Carry
from inspector.gold.carrying.earlier_versions import note_reruns, record_pasts
from inspector.gold.carrying.staleness import find_stale
from inspector.gold.editor import Editor, require_native
from inspector.gold.edits.change import Edit
from inspector.gold.edits.typed_edits import EditRequest
from inspector.gold.export import native_copy, require_new_file
from inspector.gold.history import History
from inspector.gold.text.changes import change_lines
from inspector.gold.text.descriptions import describe_change
from inspector.gold.text.history import save_heading, task_save_lines
from inspector.gold.undo import task_saves
from inspector.workspace.task_lookup import find_task
from inspector.workspace.workspace import Workspace


@click.command("edit")
@gold_options
@click.option("--task", metavar="ID", help="The task to change.")
@action_options
@click.option(
    "--carry",
    is_flag=True,
    help="Carry the change, or earlier ones, through the task: put in new values and rerun the later calls.",
)
@click.option("--no-rerun", is_flag=True, help="Let --carry start no server.")
@click.option("--history", is_flag=True, help="List the saves; with --task, what each changed in it.")
@click.option("--save", "save_id", metavar="ID", help="The save for --undo, as --history names it.")
@click.option("--type", "task_type", metavar="TYPE", help="Limit --replace, --reads or --changes to a type.")
@click.option("--out", type=FILE, help="Edit a new native copy, as a foreign or embedded gold needs.")
@click.option("--reason", "why", default="", help="Why, for the history.")
@click.option("--dry-run", is_flag=True, help="Show the diff and its effect, and save nothing.")
@click.option("--encoder", metavar="NAME", help="For the effect on the runs. [default: all-MiniLM-L6-v2]")
@serving.yes_option
@json_option
def command(
    options: GoldOptions,
    task: str | None,
    carry: bool,
    no_rerun: bool,
    history: bool,
    save_id: str | None,
    task_type: str | None,
    out: Path | None,
    why: str,
    dry_run: bool,
    encoder: str | None,
    yes: bool,
    as_json: bool,
    **actions: Any,
) -> None:
    """Change the gold, showing the diff and its effect on each --run."""
    flag = _chosen_action()
    workspace = options.open(encoder, lambda file: _edits_embedded_gold(file, flag, out))
    gold = workspace.require_gold()
    key = find_task(gold, task) if task else None
    if history:
        _print_history(gold, key, as_json)
        return
    if not workspace.runs:
        option_rules.warn_unused("without --run", "--encoder")
    if out:
        require_new_file(out, f", or go on editing an earlier copy with `m3inspect edit {out}` and no --out")
    elif not dry_run:
        require_native(gold)

    request, editor = EditRequest(workspace, flag, key, task_type, note, save_id), Editor(gold)
    try:
        if flag:
            editor.apply(requested_edit(request, actions[flag[2:].replace("-", "_")]))
        carried = _carried_through(workspace, editor.gold, key, not no_rerun, yes) if carry and key else None
        if carried:
            editor.apply(carried.edit)
        edit, edited = editor.whole(""), editor.gold
        keys = [change.key for change in edit.changes]
        on_tasks = task_effects(workspace, gold, edited, keys, Thresholds())
        with progress_bar() as progress:
            on_runs = run_effects(workspace, gold, edited, on_tasks, Thresholds(), progress) if keys else []
        if not dry_run:
            if out:
                editor.move_to(native_copy(gold, out))
                workspace.answer_log.copy_to(out)
            editor.save(options.who, why)
            if carried:
                note_reruns(editor.saved, carried.key, carried.reruns)
    except InputError as error:
        kept = f" Your text is kept in {request.external.path}." if request.external else ""
        raise InputError(f"{error}{kept}") from None
    if request.external:
        request.external.close()

    if as_json:
        saved = bool(keys) and not dry_run
        print_json(
            _as_json(edit, on_runs, on_tasks)
            | {"saved": saved, "remarks": carried.remarks if carried else []}
        )
    else:
        print_all(_sheet(edit, on_tasks), wrap=False)
        print_all(["", effect_table(on_runs, workspace.encoder_name, TERMINAL)] if on_runs else [])
    for remark in carried.remarks if carried else _stale_remarks(edited, keys):
        warn(remark)
    tasks = counted(len(keys), "task")
    if keys:
        note(f"Would change {tasks}." if dry_run else f"Saved {tasks} in {editor.saved.path}.")
    elif flag or carry:
        note("Nothing changes.")
    if out and not dry_run:
        note(f"The gold is now {out}. Name it with --gold, or as `gold` in m3inspect.toml.")


def _chosen_action() -> str:
    """The action's flag, if there is one. Refuses options that do not go together."""
    flags = [*ACTIONS]
    if len(option_rules.given(*flags, "--history")) > 1 or not option_rules.given(
        *flags, "--history", "--carry", "--out"
    ):
        raise click.UsageError(f"Give exactly one of {', '.join(flags)}, --carry or --history.")
    option_rules.needs("--save", "--undo")
    option_rules.needs("--type", "--replace", "--reads", "--changes")
    option_rules.needs("--carry", "--task")
    option_rules.needs("--no-rerun", "--carry")
    option_rules.excludes("--history", "--carry", "--out")
    option_rules.excludes("--undo", "--out")
    if option_rules.given("--history"):
        option_rules.warn_unused("with --history", "--reason", "--dry-run", "--encoder", "--run")
    if not option_rules.given("--carry"):
        option_rules.warn_unused("without --carry", "--yes")
    return "".join(option_rules.given(*flags))


def _edits_embedded_gold(run: Run, action: str, out: Path | None) -> bool:
    """The records of a native run can be edited themselves, as those of any native file."""
    if out or action in MARKS or not run.is_native:
        return True
    warn(f"{run.path} is a run, and this concerns its model's calls. With --out, the gold in it is edited.")
    return False


def _stale_remarks(gold: Run, keys: list[Key]) -> list[str]:
    pasts = record_pasts(gold)
    if stale := [
        key
        for key in keys
        if key in pasts and key in gold.summaries and find_stale(gold.trajectory(key), pasts[key])
    ]:
        return [f"old values or results are left in {listed(stale)}. `edit --task ID --carry` renews them."]
    return []


def _sheet(edit: Edit, on_tasks: list[TaskEffect]) -> Iterator[RenderableType]:
    for change in edit.changes:
        yield from change_lines(change, TERMINAL)
        own = [effect for effect in on_tasks if effect.task == change.key]
        yield from (Text.assemble("  ", line) for line in task_effect_lines(own, TERMINAL))


def _as_json(edit: Edit, on_runs: list[RunEffect], on_tasks: list[TaskEffect]) -> dict[str, Any]:
    return {
        "changed": [change.key.id for change in edit.changes],
        "changes": {str(change.key): describe_change(change) for change in edit.changes},
        "effect": [effect_json(one) for one in on_runs],
        "attempts": [
            {"run": one.run, "id": one.key.id, "trial": one.key.trial}
            | {"before": one.diagnoses[0].status, "after": one.diagnoses[1].status}
            for one in on_tasks
        ],
    }


def _print_history(gold: Run, key: Key | None, as_json: bool) -> None:
    history = History(gold)
    ON_STDERR.warnings(history.warnings)
    own = task_saves(gold, history, [key]) if key else []
    if as_json:
        print_json([save.as_json() for save in ([one.save for one in own] if key else history.saves)])
    elif key:
        print_all(line for one in own for line in task_save_lines(one, TERMINAL))
    else:
        for save in history.saves:
            tasks = one_line(listed(change.key for change in save.changes))
            print_all([save_heading(save, TERMINAL).append(f"  {tasks}", TERMINAL.gold)])
    if not (own if key else history.saves):
        note("Nothing has been saved yet.")


def _carried_through(workspace: Workspace, gold: Run, key: Key, may_rerun: bool, yes: bool) -> CarriedEdit:
    """Reruns the later calls where servers are set up, with consent. Else it only puts in new values."""
    carry = Carry(gold, key)

    async def rerun() -> None:
        from inspector.execute.replay import step_runner

        async with step_runner(
            settings, workspace.roots, carry.task, serving.call_confirmer(yes)
        ) as run_step:
            if run_step:
                await carry.rerun(run_step)

    if may_rerun and carry.needs_servers:
        if load_servers(workspace.settings).usable:
            settings = serving.with_consent(workspace.settings, yes)
            serving.run_interruptibly(rerun())
        else:
            note("No call is run again, because the settings name no server.")
    return carry.finish()
