"""The pane with the judges' scores."""

from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.attempt.text.long_texts import LongText
from inspector.core.text.safe_text import sentence
from inspector.judge.judges import HOW_TO_ADD
from inspector.judge.text import RULES_LABEL, judged_view
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.pane import Pane


class JudgesPane(Pane):
    """Each judge's scores of the open task, with its reasons."""

    FOLLOWS = Changed.TASK | Changed.STATUS

    def passages(self) -> list[LongText]:
        scores, key = self.state.judge_scores, self.state.task.key
        if scores is None:
            return []
        prompts = [
            LongText(t, None, partial(scores.answers.prompt_of, a)) for t, a in scores.prompts(key).items()
        ]
        return prompts + [
            LongText(
                f"{vote.judge} on {metric}", None, partial(str, vote.answer.reply or vote.answer.problem)
            )
            for metric, judged in scores.judged(key).items()
            for vote in judged.ensemble.votes
            if vote.answer
        ]

    def view(self, width: int) -> RenderableType:
        state, muted = self.state, self.palette.muted
        if (scores := state.judge_scores) is None:
            return Text(sentence(state.judges.problem) or "Judge scores are hidden in blind mode.", muted)
        parts = list(judged_view(scores, state.task.key, self.palette))
        hint = "ctrl+p “judge” judges this task or all listed ones."
        hint += " It also overrides a score; o shows the exact prompts." if parts else ""
        if not scores.has_model:
            hint += f" With no model set, that is done {RULES_LABEL}. {HOW_TO_ADD}"
        return Group(*parts, Text(hint, muted))
