"""The lines above the work: the run's status, and the open task's diagnosis and question."""

from collections.abc import Iterator
from typing import get_args

from rich.text import Text
from textual.strip import Strip

from inspector.align.alignment import Thresholds
from inspector.align.metrics import SHORT_NAMES
from inspector.core.text import signs
from inspector.core.text.pieces import bar, encoder_mark, fitted
from inspector.core.text.safe_text import counted, fraction, one_line
from inspector.diagnosis.results import STATUSES
from inspector.diagnosis.text import headline, status_colour
from inspector.review.text import decision_sign, verdict_lines
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.state_screen import ScreenKind
from inspector.workspace.annotations.entries import Decision

_METRICS_SHOWN = 3
_TALL_FROM = 34


class StatusLine(StateFollower):
    """The files, the run's results so far, and whatever makes its scores unofficial."""

    FOLLOWS = Changed.STATUS

    def redraw(self, changed: Changed) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        right, width = Text.assemble(*(part + " " for part in self._activities() if part)), self.size.width
        room, parts = width - right.cell_len - 1, list(self._parts())
        # Where room is short, the parts with the highest numbers go first.
        while len(parts) > 1 and sum(text.cell_len for _, text in parts) > room:
            parts.remove(max(parts, key=lambda part: part[0]))
        left = fitted(Text.assemble(*(text for _, text in parts)), room + 1)
        return self.strip(Text.assemble(left, right), width)

    def _parts(self) -> Iterator[tuple[int, Text]]:
        state, palette, totals = self.state, self.palette, self.state.scores.totals
        runs, gold, dot = state.workspace.runs, state.workspace.gold, (" · ", palette.muted)
        if run := state.run:
            place = f"{runs.index(run) + 1}/{len(runs)} " if len(runs) > 1 else ""
            yield 0, Text(f" {one_line(place + run.name, 32)}", f"bold {palette.model}")
        if gold and not any(one.path == gold.path for one in runs):
            name = (one_line(gold.path.name, 32), f"bold {palette.gold}")
            yield 4 * bool(run), Text.assemble((" ⇄ " if run else " ", palette.muted), name)
        yield 5, Text.assemble(dot, (self._task_count(), palette.muted))
        counts = [
            Text(f"{totals.statuses[status]:,} {status}", status_colour(status, palette))
            for status in STATUSES
            if totals.statuses[status]
        ]
        if counts:
            judged = f"  ({totals.by_judges:,} by a judge)" if totals.by_judges else ""
            yield 1, Text.assemble(dot, Text("  ").join(counts), (judged, palette.muted))
        if totals.troubled:
            yield 2, Text.assemble(dot, (f"{totals.troubled:,} worth a look", palette.weak))
        if totals.pass_rate is not None:
            yield 3, Text.assemble(dot, ("pass@1 ", palette.muted), (fraction(totals.pass_rate, 3), "bold"))
        total, reviewed = totals.official, totals.reviewed
        metrics = list(total.metrics().items()) if total and total.gold_calls else []
        for n, (key, value) in enumerate(metrics[:_METRICS_SHOWN]):
            pinned = f" {signs.PINNED}{fraction(getattr(reviewed, key), 3)}" if reviewed else ""
            name = (f"{SHORT_NAMES[key]} ", palette.muted)
            number = (fraction(value, 3), "bold")
            yield 5 + n if n else 2, Text.assemble("  " if n else dot, name, number, (pinned, palette.step))

    def _task_count(self) -> str:
        tasks, trials = len(self.state.listed_file.ids), len(self.state.summaries)
        if trials == tasks:
            return counted(tasks, "task")
        return f"{counted(tasks, 'task')}" + (
            f", {trials:,} trials" if trials % tasks else f" × {trials // tasks:,} trials"
        )

    def _activities(self) -> Iterator[Text]:
        state, palette, scores = self.state, self.palette, self.state.scores
        if scores.downloaded is not None:
            progress = bar(scores.downloaded, 10, palette, palette.model)
            yield Text.assemble("downloading the encoder ", progress, f" {scores.downloaded:3.0%}")
        elif state.workspace.is_partial:
            yield Text("indexing", palette.model)
        elif waiting := scores.scoring.remaining or scores.reading.remaining:
            total, work = len(state.summaries), "scoring" if scores.scoring.remaining else "reading"
            yield Text(f"{work} {total - waiting:,}/{total:,}", palette.model)
        if scores.uncounted:
            yield Text(f"partial: {scores.uncounted:,} not counted", f"bold {palette.bad}")
        if (thresholds := state.thresholds) != Thresholds():
            words = f"thresholds {fraction(thresholds.weak)}/{fraction(thresholds.strong)}"
            yield Text(words, f"bold {palette.weak}")
        if state.compares:
            yield encoder_mark(state.workspace.encoder_name, palette)
        if counts := state.judges.counts:
            yield Text(f"judging {counts.answered:,}/{counts.requests:,}", palette.model)
        if state.editor and state.editor.changes:
            yield Text(f"{signs.UNSAVED} {len(state.editor.changes):,} unsaved", f"bold {palette.gold}")
        yield self._review_progress()
        if state.reviews.blind:
            yield Text("blind", palette.step)
        if count := len(state.warnings):
            yield Text(f"{signs.WARNING} {count} (^p)", palette.weak)

    def _review_progress(self) -> Text:
        state, palette = self.state, self.palette
        given, total = state.reviews.progress(state.reviewed_file), state.reviews.share(state.reviewed_file)
        if not (given or state.reviews.on_run or state.run is None):
            return Text()
        whose = f"{'run' if state.reviews.on_run else 'gold'} " if state.compares else ""
        counts = (
            Text.assemble(decision_sign(decision, palette), f" {given[decision]:,}")
            for decision in get_args(Decision)
            if given[decision] or decision == "verified"
        )
        return Text.assemble(whose, Text(" ").join(counts), (f" of {total:,}", palette.muted))


class TaskHeading(StateFollower):
    """The open task's name and diagnosis, and then as much of its question as fits.

    Its height is the same for every task, so that the panes below stay in place.
    """

    FOLLOWS = Changed.TASK | Changed.LIST
    _lines: tuple[Text, ...] = ()

    def redraw(self, changed: Changed) -> None:
        width, is_tall = max(10, self.size.width), self.app.size.height >= _TALL_FROM
        height = 2 + (self.state.compares or (is_tall and self.state.run is not None))
        lines = self._wrapped(self._first_line(), width, height - 1)
        lines += self._wrapped(self._second_line(), width, height - len(lines))
        self.styles.height = height
        if (new := tuple(lines)) != self._lines or changed == Changed.ALL:
            self._lines = new
            self.refresh()

    def on_resize(self) -> None:
        self.follow(Changed.TASK)

    def render_line(self, y: int) -> Strip:
        return self.strip(self._lines[y] if y < len(self._lines) else Text(), self.size.width)

    def _first_line(self) -> Text:
        state, palette, task = self.state, self.palette, self.state.task
        attempt, diagnosis = task.sides.get("model"), task.diagnosis
        parts = [Text(one_line(task.key.id, 60), "bold")]
        if task.key.trial is not None:
            parts.append(Text(f"trial {one_line(str(task.key.trial), 20)}", palette.muted))
        if diagnosis and (diagnosis.status or diagnosis.flags):
            parts.append(headline(diagnosis, palette))
        elif attempt and diagnosis is None:
            parts.append(Text("diagnosing…", palette.muted))
        elif attempt and attempt.outcome is not None:
            words = f"{signs.RIGHT} passed" if attempt.outcome else f"{signs.WRONG} failed"
            parts.append(Text(words, palette.strong if attempt.outcome else palette.bad))
        elif state.compares:
            parts.append(Text("the gold lacks this task", palette.weak))
        elif state.run:
            parts.append(Text("no gold found; name it with --gold", palette.muted))
        return Text(" · ", palette.muted).join(parts if state.run else [*parts, *self._facts()])

    def _second_line(self) -> Text:
        state, palette = self.state, self.palette
        if state.run is None and getattr(self.screen, "KIND", None) == ScreenKind.MAIN:
            return Text()  # The gold's transcript begins with its question.
        question = one_line(" ".join(state.task.question[:2000].split()), 2000)
        shown = Text(question, palette.muted if state.task.diagnosis else palette.text)
        return Text(" · ", palette.muted).join(filter(None, [*(self._facts() if state.run else ()), shown]))

    def _facts(self) -> Iterator[Text]:
        state, palette, task = self.state, self.palette, self.state.task
        at, count = state.listing.row_of(task.key), len(state.listing.rows)
        if state.filter.query:
            yield Text("not listed" if at is None else f"{at + 1:,} of {count:,} filtered", palette.weak)
        elif count > 1 and at is not None:
            yield Text(f"{at + 1:,} of {count:,}", palette.muted)
        if task.first.type:
            yield Text(one_line(task.first.type, 40), palette.muted)
        if (
            (diagnosis := task.diagnosis)
            and (diagnosis.status or diagnosis.flags)
            and (passed := task.sides["model"].outcome) is not None
        ):
            outcome = f"its check {'passed' if passed else 'failed'}"
            disagrees = diagnosis.agrees_with(not passed)
            yield (
                Text(f"but {outcome}", f"bold {palette.suspect}")
                if disagrees
                else Text(outcome, palette.muted)
            )
        if diagnosis and diagnosis.reference not in (None, task.key):
            yield Text(f"no gold, so compared with {one_line(str(diagnosis.reference), 40)}", palette.muted)
        whose = f"{'trial' if state.reviews.on_run else 'gold'} " if state.compares else ""
        for line in verdict_lines(state.review_status(task.key).verdicts, palette)[:3]:
            yield Text.assemble((whose, palette.muted), line)

    def _wrapped(self, text: Text, width: int, most: int) -> list[Text]:
        if text.cell_len <= width:
            return [text]
        lines = list(text[: (width + 1) * most + 1].wrap(self.app.console, width, overflow="fold"))
        if len(lines) > most:
            lines[most - 1 :] = [fitted(lines[most - 1] + lines[most] + "…" * width, width)]
        return lines
