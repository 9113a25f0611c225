"""The keys that rerun the judges and override them."""

import asyncio
import math
from functools import partial
from itertools import chain

from inspector.core.storage.review_folder import prepare_review_folder
from inspector.core.text.safe_text import counted, sentence
from inspector.core.trajectory import Key
from inspector.judge.questions import question_cases, questions_to_judge, store_majorities
from inspector.judge.requests import RequestCounts, Requests, ask, count, plan_requests
from inspector.judge.rubrics import METRIC_NAMES, Metric
from inspector.judge.scores import JudgeScores
from inspector.tui.background import cancel_job, in_thread, start_job
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.dialogs.confirm import consents
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.judge.pane import JudgesPane
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.key_binding import palette_action
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind

_JOB = "judging"


class JudgeKeys(KeyGroup):
    """The keys that run, stop and override the judges."""

    WHERE = ScreenKind.MAIN | ScreenKind.FULL_SCREEN
    BINDINGS = (
        palette_action("show", "judges", "Show the judges' scores and reasons"),
        palette_action("judge(False)", "judge", "Judge this task"),
        palette_action("judge(True)", "judge.all", "Judge all listed tasks"),
        palette_action("stop_judging", "judge.stop", "Stop the judges", "stop judging"),
        palette_action("override", "judge.override", "Override a judge score"),
    )

    def applies(self, action: str) -> bool:
        if action == "show":
            return not self._is_shown
        under_way = self.state.judges.counts is not None
        if action == "override":
            return self.state.judge_scores is not None
        return not self.state.reviews.blind and under_way == (action == "stop_judging")

    @property
    def _is_shown(self) -> bool:
        return isinstance(self.screen.focused, JudgesPane)

    def action_show(self) -> None:
        if not self._is_shown:
            self.app.push_screen(FullScreenPane(JudgesPane()))

    def action_judge(self, listed: bool) -> None:
        self.state.use_current_judges()
        self.action_show()
        if scores := self.state.judge_scores:
            keys = list(self.state.keys) if listed else [self.state.task.key]
            start_job(self.app, _JOB, self._judge, scores, keys, listed)

    def action_stop_judging(self) -> None:
        cancel_job(self.app, _JOB)

    def action_override(self) -> None:
        scores, key = self.state.judge_scores, self.state.task.key
        if scores is None:
            return

        def accept(metric: Metric, text: str) -> None:
            number, _, reason = text.strip().partition(" ")
            try:
                score = float(number) if number else None
            except ValueError:
                score = math.nan
            entry = scores.override(key, metric, score, reason)
            earlier = scores.reviews.overrides.get((key, metric)) or scores.override(key, metric, None, "")
            self.state.annotate(f"override {metric}", key, scores.file, entry, earlier)

        def chosen(metric: Metric | None) -> None:
            if metric:
                title = f"{METRIC_NAMES[metric]}: a score from 0 to 1 and why, or nothing to take yours back"
                self.app.push_screen(PromptScreen(title, partial(accept, metric)))

        self.action_show()
        self.app.push_screen(
            ChoiceScreen("Override", {m: METRIC_NAMES[m] for m in scores.metrics(key)}), chosen
        )

    async def _judge(self, scores: JudgeScores, keys: list[Key], confirm: bool) -> None:
        questions = await in_thread(questions_to_judge, scores, keys)

        def plan(force: bool) -> Requests:
            cases = chain(question_cases(scores, questions), scores.cases(keys))
            return plan_requests(cases, scores.judges, scores.answers, force)

        new, every = await in_thread(plan, False), await in_thread(plan, True)
        requests: Requests | None = new if count(new) else every
        if confirm:
            sizes = {"new": (new, "what is new or stale"), "all": (every, "everything, again")}
            choices = {
                name: f"{counted(count(planned), 'request')}: {words}"
                for name, (planned, words) in sizes.items()
                if count(planned) > (count(new) if name == "all" else 0)
            }
            names = ", ".join(judge.name for judge in scores.judges)
            title = f"Judge {counted(len(keys), 'task')} with {names}"
            choice = await self.app.push_screen_wait(ChoiceScreen(title, choices)) if choices else ""
            requests = sizes[choice][0] if choice else None
        models = [judge.name for judge in scores.judges if judge.settings]
        if requests and await consents(self.app, scores.workspace.settings, models, servers=False):
            prepare_review_folder(scores.file.path)
            await self._ask(scores, requests)
            if await in_thread(store_majorities, scores, questions):
                self.state.refresh()

    async def _ask(self, scores: JudgeScores, requests: Requests) -> None:
        state, counts = self.state, RequestCounts(count(requests))
        state.show_judging(counts)
        self.app.refresh_bindings()
        try:
            counts = await ask(requests, scores.workspace.settings, scores.answers, state.show_judging)
        except asyncio.CancelledError:
            self.say(f"Stopped after {state.judges.counts}")
            raise
        finally:
            state.show_judging(None)
            self.app.refresh_bindings()
        self.say(str(counts))
        for failure in counts.failures:
            self.app.notify(sentence(str(failure)), severity="error", markup=False, timeout=15)
