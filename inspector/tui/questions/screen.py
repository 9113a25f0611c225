"""The questions of the listed attempts, each with its evidence, to be answered by one key."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.core.text import signs
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.diagnosis.questions import Question
from inspector.diagnosis.results import DiagnosedAttempt, RunQuestion, open_questions
from inspector.diagnosis.text import answer_words, evidence_table
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.line_list import ItemList
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.state_screen import ScreenKind

_LONGEST_EVIDENCE = 6_000
_NAMED_ATTEMPTS = 6


class QuestionList(ItemList[RunQuestion]):
    """The open questions, those that most attempts wait for first, and then the answered ones."""

    FOLLOWS = Changed.LIST
    _open = 0

    def redraw(self, changed: Changed) -> None:
        """The cursor stays on its question, so that a key never answers one that has just moved under it."""
        state, before = self.state, self.selected
        was_open, answers = self._at < self._open, state.workspace.answers
        attempts = [
            DiagnosedAttempt(key, diagnosis, overview.passed)
            for key in state.keys
            if (overview := state.scores.overviews.get(key))
            and (overview.status == "unsure" or not answers.keys().isdisjoint(overview.asked))
            and (diagnosis := overview.diagnosis)
        ]
        raised = open_questions(attempts)
        waiting = [one for one in raised if one.question.id not in answers]
        used: dict[Question, list[Key]] = {one.question: [*one.attempts] for one in raised}
        for attempt in attempts:
            for question, _ in attempt.diagnosis.answered:
                used.setdefault(question, []).append(attempt.key)
        answered = [RunQuestion(one, tuple(keys)) for one, keys in used.items() if one.id in answers]
        self.items, self._open = waiting + answered, len(waiting)
        self.border_title = Text(f"{counted(self._open, 'open question')}. Yes means acceptable")
        # After an answer, the cursor goes on to the next open question.
        among = waiting if was_open and waiting else self.items
        same = (n for n, one in enumerate(among) if before and one.question == before.question)
        self.choose(next(same, max(0, min(self._at, len(among) - 1))))

    def when_empty(self) -> str:
        if self.state.scores.reading.remaining:
            return "None so far; the diagnoses go on."
        return "The listed attempts raise no question."

    def line(self, n: int, width: int) -> Text:
        (question, keys), palette = self.items[n], self.palette
        sign, colour, style = f"{signs.UNSURE}  ", palette.weak, ""
        if answer := self.state.workspace.answers.get(question.id):
            sign, colour = ("yes", palette.strong) if answer.acceptable else ("no ", palette.bad)
            style = palette.muted
        text = Text.assemble((f"{len(keys):>4,} {sign} ", colour), (one_line(question.text), style))
        return self.marked(text, n, width)


class EvidencePane(Pane):
    """The selected question in full."""

    FOLLOWS = Changed(0)
    _asked: RunQuestion | None = None
    _drawn: object = None

    def show(self, asked: RunQuestion | None) -> None:
        shown = asked and (asked, self.state.workspace.answers.get(asked.question.id))
        if shown != self._drawn:
            self._asked, self._drawn = asked, shown
            self.redraw(Changed.TASK)

    def view(self, width: int) -> RenderableType:
        state, palette = self.state, self.palette
        if self._asked is None or state.run is None:
            return Text()
        question, keys = self._asked
        # The list's questions come without their evidence, because a run may have very many.
        diagnosis = state.workspace.diagnose(state.run, keys[0])
        question = diagnosis.asked.get(question.id, question) if diagnosis else question
        names = ", ".join(map(str, keys[:_NAMED_ATTEMPTS])) + ", …" * (len(keys) > _NAMED_ATTEMPTS)
        answer = state.workspace.answers.get(question.id)
        return Group(
            Text(one_line(question.text, _LONGEST_EVIDENCE), "bold"),
            *([Text(answer_words(answer), palette.step)] if answer else []),
            Text(one_line(f"{counted(len(keys), 'attempt')}: {names}"), palette.muted),
            "",
            evidence_table(question, palette, _LONGEST_EVIDENCE),
        )


class QuestionsScreen(FullScreen):
    """The questions above, and the selected one's evidence below."""

    KIND = ScreenKind.QUESTIONS
    AUTO_FOCUS = "QuestionList"
    DEFAULT_CSS = """
    QuestionsScreen QuestionList { height: 1fr; }
    QuestionsScreen EvidencePane { height: 2fr; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "yes", tooltip="Answer yes: it is acceptable", id="questions.yes"),
        Binding("n", "answer(False)", "no", tooltip="Answer no: it is a mistake", id="questions.no"),
        Binding(
            "backspace,delete",
            "answer(None)",
            "take back",
            tooltip="Take the selected answer back",
            key_display="del",
            id="questions.withdraw",
        ),
        Binding(
            "enter", "open", "open attempt", tooltip="Open an attempt that raises it", id="questions.open"
        ),
        Binding("tab", "app.focus_next", "scroll evidence"),
        Binding("escape,q", "dismiss", "back", key_display="esc", id="questions.close"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._list, self._evidence = QuestionList(), EvidencePane()

    def body(self) -> ComposeResult:
        return self._list, self._evidence

    def on_item_list_moved(self) -> None:
        self._evidence.show(self._list.selected)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        asked = self._list.selected
        if action == "answer" and parameters == (None,):
            return asked is not None and asked.question.id in self.state.workspace.answers
        return asked is not None or action not in ("answer", "open")

    def action_answer(self, acceptable: bool | None) -> None:
        if asked := self._list.selected:
            self.state.answer([asked.question], acceptable)

    def action_open(self) -> None:
        if (asked := self._list.selected) and asked.attempts[0] in self.state.summaries:
            self.state.open(asked.attempts[0])
            self.dismiss()
