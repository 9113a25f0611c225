"""Puts the diagnosis's open questions to the judges, and stores what most of them answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from inspector.chat.replies import without_thinking
from inspector.core.trajectory import Key
from inspector.diagnosis.results import RunQuestion, open_questions
from inspector.diagnosis.wording import capitalised
from inspector.facts.conversation import Conversation
from inspector.judge.case import JudgeCase
from inspector.judge.reading import UnreadableError, read_verdict
from inspector.judge.scores import JudgeScores
from inspector.workspace.annotations.answers import StoredAnswer


def questions_to_judge(scores: JudgeScores, keys: Sequence[Key], again: bool = False) -> list[RunQuestion]:
    """The attempts' open questions. With `again`, also those that only judges have answered."""
    workspace = scores.workspace
    if not scores.has_model or scores.file is workspace.gold:
        return []
    if again:
        by_people = {name: answer for name, answer in workspace.answers.items() if not answer.is_judge}
        workspace = replace(workspace, given_answers=by_people)
    # What a log lacks for a rule is not for a judge to waive.
    return [
        one
        for one in open_questions(workspace.diagnose_all(scores.file, keys))
        if one.question.kind != "rule"
    ]


def question_cases(scores: JudgeScores, questions: Sequence[RunQuestion]) -> Iterator[partial[JudgeCase]]:
    return (partial(_case, scores, asked) for asked in questions)


def store_majorities(scores: JudgeScores, questions: Sequence[RunQuestion]) -> int:
    """Stores the judges' answer to each question on which they have one. Returns how many were new."""
    return scores.workspace.answer_log.add(filter(None, (majority(scores, asked) for asked in questions)))


def _case(scores: JudgeScores, asked: RunQuestion) -> JudgeCase:
    if asked.question.kind == "sentence":
        from inspector.diagnosis.checks.rules import numbered_turns

        case = scores.case(asked.attempts[0], "sentence")
        return replace(case, question=asked.question.subject[0], evidence=numbered_turns(case.trajectory))
    question, whole = asked.question, scores.case(asked.attempts[0], "question")
    doubts = whole.diagnosis.doubts if whole.diagnosis and len(whole.seen) > len(whole.images) else ()
    call = next((one.model_index for one in doubts if one.question == question), None)
    return replace(whole, question=question.text, evidence=tuple(question.evidence), call=call)


def majority(scores: JudgeScores, asked: RunQuestion) -> StoredAnswer | None:
    """The answer of more than half of the judges. One whose reply is unreadable does not count."""
    case = _case(scores, asked)
    heard = [judge.answer(case.matter, judge.contents_of(case), scores.answers) for judge in scores.judges]
    yes, no = ([one for one in heard if one and one.score == score] for score in (1, 0))
    unreadable = sum(1 for one in heard if one and one.reply is not None and one.score is None)
    if 2 * len(winners := max(yes, no, key=len)) <= len(heard) - unreadable:
        return None
    reason = re.sub(r"\$*\\?boxed\s*\{.*", "", without_thinking(winners[0].reply or "")).strip()
    turn = None
    if case.matter == "sentence":
        try:
            verdict = read_verdict(winners[0].reply or "", [one.text for one in case.evidence])
        except UnreadableError:  # A secret in the quote was masked when the reply was stored.
            return None
        turn = verdict.turn - 1
        place = capitalised(Conversation(case.trajectory).place(turn))
        reason = f"{place}: “{' '.join(verdict.quote.split())}” {verdict.reason}".strip()
    return StoredAnswer(
        id=asked.question.id,
        answer="yes" if winners is yes else "no",
        by=", ".join(one.judge for one in winners),
        judge=True,
        reason=reason,
        turn=turn,
        question=asked.question.text,
    )
