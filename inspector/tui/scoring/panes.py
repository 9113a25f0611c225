"""The tabs with the selected call's arguments, and with the metrics."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.attempt.text.arguments import arguments_view
from inspector.attempt.text.long_texts import LongText, call_passages
from inspector.attempt.text.metrics import task_metrics
from inspector.core.jsontext import pretty
from inspector.gold.lint.text import finding_line
from inspector.judge.scores import official_scores
from inspector.scoring.judged_summary import JUDGED, summarise_judged
from inspector.scoring.run_scores import score_json
from inspector.scoring.text.metrics import hygiene_line, judged_lines
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.tabs import Tab


class ArgumentsPane(Pane):
    """The selected calls: what the diagnosis says of them, and how their arguments differ."""

    FOLLOWS = Changed.TASK | Changed.CURSOR

    def passages(self) -> list[LongText]:
        return call_passages(self.state.task, self.state.cursor)

    def view(self, width: int) -> RenderableType:
        task, cursor, palette = self.state.task, self.state.cursor, self.palette
        findings = [finding_line(finding, palette, key="F") for finding in task.findings_at(cursor.gold)]
        return arguments_view(task, cursor, palette, True, findings, self.state.workspace.settings)


class MetricsPane(Pane):
    """The task's official metrics beside the run's."""

    FOLLOWS = Changed.TASK | Changed.STATUS

    def passages(self) -> list[LongText]:
        task = self.state.task
        if task.explanation is None:
            return []
        values = {"id": task.key.id, "encoder": task.encoder, **score_json(task.explanation.score)}
        return [LongText("metrics", None, lambda: pretty(values), is_json=True)]

    def view(self, width: int) -> RenderableType:
        state = self.state
        if state.task.explanation is None:
            return Text(
                "Scoring…" if len(state.task.sides) > 1 else "The gold lacks this task.", self.palette.muted
            )
        result = state.scores.results.get(state.task.key)
        reviewed = result.reviewed if result else None
        more, judges = [], state.judge_scores
        if judges and judges.answers.count and state.scores.totals.official:
            judged = official_scores(judges)
            summary = summarise_judged(judged, list(state.summaries), state.scores.totals.official)
            own = {JUDGED[key]: score for key, score in judged.get(state.task.key, {}).items()}
            more = [(name, own.get(name), value) for name, value, _ in judged_lines(summary)]
        room = width - 33 - 9 * bool(reviewed) - 2 * bool(more)
        return Group(
            task_metrics(
                state.task, state.scores.totals.official, self.palette, max(4, min(24, room)), reviewed, more
            ),
            hygiene_line("Task's calls", Counter(dict(result.hygiene if result else ())), self.palette),
            hygiene_line("Run's calls", state.scores.totals.hygiene, self.palette),
        )


ARGUMENTS_TAB = Tab("Arguments", lambda _: ArgumentsPane())
