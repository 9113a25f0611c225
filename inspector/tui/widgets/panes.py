"""The tabs that hold text."""

from collections import Counter
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from inspector.jsontext import pretty
from inspector.judge.rubrics import METRIC_NAMES
from inspector.reports.overall import overall_of
from inspector.reports.scores import score_json
from inspector.tui.follower import Follower
from inspector.tui.inspection import Changed
from inspector.views.arguments import arguments_view
from inspector.views.judges import hygiene_line, overall_lines
from inspector.views.lint import finding_line, verdict_lines
from inspector.views.metrics import task_metrics
from inspector.views.passages import (
    Passage,
    call_passages,
    passages_view,
    record_passages,
    reply_passages,
    result_passages,
)


class Pane(VerticalScroll, Follower):
    """Shows the start of its passages, which the reader then opens in full."""

    FOLLOWS = Changed.TASK
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "Down", show=False, id="pane.down"),
        Binding("k", "scroll_up", "Up", show=False, id="pane.up"),
    ]
    _drawn_width = 0

    def compose(self) -> ComposeResult:
        yield Static()

    def passages(self) -> list[Passage]:
        raise NotImplementedError

    def view(self, width: int) -> RenderableType:
        if passages := self.passages():
            return passages_view(passages, width, self.palette)
        return Text("This task has no calls. Its question and replies are under Replies.", self.palette.muted)

    def redraw(self, changed: Changed) -> None:
        self._drawn_width = self.size.width or self._drawn_width
        self.query_one(Static).update(self.view(self._drawn_width))
        if changed & (Changed.TASK | Changed.CURSOR):
            self.scroll_home(animate=False, immediate=True)

    def on_resize(self) -> None:
        if self.size.width not in (0, self._drawn_width):
            self.redraw(Changed(0))


class ArgumentsPane(Pane):
    FOLLOWS = Changed.TASK | Changed.CURSOR

    def passages(self) -> list[Passage]:
        return call_passages(self.inspection.task, self.inspection.cursor)

    def view(self, width: int) -> RenderableType:
        return arguments_view(self.inspection.task, self.inspection.cursor, self.palette)


class ResultPane(Pane):
    FOLLOWS = Changed.TASK | Changed.CURSOR

    def passages(self) -> list[Passage]:
        return result_passages(self.inspection.task, self.inspection.cursor)


class RepliesPane(Pane):
    def passages(self) -> list[Passage]:
        return reply_passages(self.inspection.task)


class RecordPane(Pane):
    def passages(self) -> list[Passage]:
        inspection = self.inspection
        return record_passages(inspection.workspace.records(inspection.run, inspection.task.key))


class MetricsPane(Pane):
    FOLLOWS = Changed.TASK | Changed.STATUS

    def passages(self) -> list[Passage]:
        task = self.inspection.task
        if task.explanation is None:
            return []
        values = {"id": task.key.id, "encoder": task.encoder, **score_json(task.explanation.score)}
        return [Passage("metrics", None, lambda: pretty(values), is_json=True)]

    def view(self, width: int) -> RenderableType:
        inspection = self.inspection
        if inspection.task.explanation is None:
            return Text(
                "Metrics appear once this task has a gold and a model side, and is aligned.",
                self.palette.muted,
            )
        facts = inspection.facts.get(inspection.task.key)
        reviewed = facts.reviewed if facts else None
        more, panel = [], inspection.panel
        if panel and panel.answers.count and inspection.total:
            overall = overall_of(panel, list(inspection.summaries), inspection.total, inspection.hygiene)
            own = {
                METRIC_NAMES[metric]: one.official
                for metric, one in panel.judged(inspection.task.key).items()
            }
            more = [(name, own.get(name), value) for name, value, _ in overall_lines(overall)]
        room = width - 33 - 9 * bool(reviewed) - 2 * bool(more)
        return Group(
            task_metrics(
                inspection.task, inspection.total, self.palette, max(4, min(24, room)), reviewed, more
            ),
            hygiene_line("Task's calls", Counter(dict(facts.hygiene if facts else ())), self.palette),
            hygiene_line("Run's calls", inspection.hygiene, self.palette),
        )


class LintPane(Pane):
    """The task's findings, waived ones too, and the verdicts on it."""

    def passages(self) -> list[Passage]:
        return [Passage("lint", None, lambda: "\n".join(line.plain for line in self._lines()))]

    def view(self, width: int) -> RenderableType:
        return Group(*self._lines())

    def _lines(self) -> list[Text]:
        inspection, palette = self.inspection, self.palette
        desk, standing = inspection.desk, inspection.standing(inspection.task.key)
        lines = [finding_line(finding, palette, key="F") for finding in standing.findings]
        if lines:
            lines.append(Text("W waives a rule · = compares the tasks of this type", palette.muted))
        else:
            lines.append(Text("No defects found." if desk.is_linted else "Linting…", palette.muted))
        lines += [finding_line(f, palette, waiver) for f, waiver in desk.waived(inspection.task.key)]
        lines += [finding_line(finding, palette) for finding in desk.findings.get(None, ())]
        said = verdict_lines(standing.said, palette)
        return [
            *lines,
            Text(),
            *(said or [Text("No verdict yet: v verifies, f flags, X rejects.", palette.muted)]),
        ]
