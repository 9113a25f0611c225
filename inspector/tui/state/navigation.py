"""Moves between the listed tasks, their trials and their mistakes."""

from inspector.core.trajectory import Key
from inspector.tui.state.app_state import AppState


def open_row(state: AppState, n: int) -> None:
    """Opens a row of the list, on the trial that is most worth a look."""
    state.open(state.leading_trial(state.listing.rows[n]))


def step_task(state: AppState, by: int) -> None:
    at, count = state.listing.row_of(state.task.key), len(state.listing.rows)
    if count and (to := 0 if at is None else max(0, min(count - 1, at + by))) != at:
        open_row(state, to)


def step_trial(state: AppState, by: int) -> None:
    if (at := state.listing.row_of(state.task.key)) is not None:
        trials = state.listing.rows[at]
        state.open(trials[(trials.index(state.task.key) + by) % len(trials)])


def problem_name(state: AppState) -> str:
    """What `step_problem` goes to in the open files."""
    if not state.run:
        return "finding"
    return "mistake" if state.compares or any(state.scores.totals.statuses.values()) else "flag"


def step_problem(state: AppState, by: int) -> bool:
    """Goes to the next or previous of `OpenTask.problems`, round the listed tasks. False if there is none."""
    task, here = state.task, state.task.row_of(state.cursor)
    if here in task.problems:
        ahead = task.problems[::by][task.problems[::by].index(here) + 1 :]
    else:
        ahead = [n for n in task.problems[::by] if (n - here) * by > 0]
    if ahead and state.listing.row_of(task.key) is not None:
        state.select(task.rows[ahead[0]])
        return True
    key = next((key for key in state.listing.after(task.key, by) if _has_problem(state, key)), None)
    if key is None:
        return False
    state.open(key)
    if by < 0 and state.task.problems:
        state.select(state.task.rows[state.task.problems[-1]])
    return True


def next_unreviewed(state: AppState) -> Key | None:
    """The next listed task that waits for this annotator's verdict. The search wraps round."""
    following = (key for key in state.listing.after(state.task.key) if key != state.task.key)
    return next((key for key in following if state.review_status(key).is_left), None)


def _has_problem(state: AppState, key: Key) -> bool:
    overview, gold = state.scores.overviews.get(key), state.workspace.gold
    in_gold = gold and gold.key_for(key)
    return bool((overview and overview.problems) or (in_gold and state.lint.findings.get(in_gold)))
