"""Puts a rule's sentence to the judges for each transcript, and sets their answers beside people's."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key
from inspector.diagnosis.checks.rules import sentence_question
from inspector.diagnosis.results import RunQuestion
from inspector.judge.questions import majority
from inspector.judge.scores import JudgeScores

_MOST_SHOWN = 10


class SentenceAnswer(NamedTuple):
    """Whether a sentence holds of one attempt: `yes`, `no`, or None where nobody has decided."""

    key: Key
    question: str
    by_judges: str | None
    by_person: str | None
    reason: str

    @property
    def is_disputed(self) -> bool:
        return {self.by_judges, self.by_person} == {"yes", "no"}


def sentence_questions(scores: JudgeScores, keys: Sequence[Key], tried: Sequence[str]) -> list[RunQuestion]:
    """For each attempt with a transcript, one on each tried sentence, or else on each of its rules'."""
    workspace, found = scores.workspace, []
    for key in (key for key in keys if not scores.file.summaries[key].is_lost):
        sides = workspace.sides(scores.file, key)
        if sides["model"].lacks_content:
            continue
        saved = (rule.sentence for rule in workspace.rules_for(sides.get("gold")) if rule.sentence)
        found += [
            RunQuestion(sentence_question(one, sides["model"]), (key,))
            for one in dict.fromkeys(tried or saved)
        ]
    return found


def answers_by_sentence(
    scores: JudgeScores, questions: Sequence[RunQuestion]
) -> dict[str, list[SentenceAnswer]]:
    found: dict[str, list[SentenceAnswer]] = {}
    for asked in questions:
        judged, stored = majority(scores, asked), scores.workspace.answers.get(asked.question.id)
        person = ("yes" if stored.acceptable else "no") if stored and not stored.is_judge else None
        answer, reason = (judged.answer, judged.reason) if judged else (None, "")
        own = found.setdefault(asked.question.subject[0], [])
        own.append(SentenceAnswer(asked.attempts[0], asked.question.id, answer, person, reason))
    return found


def sentence_json(sentence: str, answers: Sequence[SentenceAnswer]) -> dict[str, Any]:
    said = [one.by_judges for one in answers]
    both = [one for one in answers if one.by_judges and one.by_person]
    return {
        "sentence": sentence,
        "judges": {"yes": said.count("yes"), "no": said.count("no"), "unscored": said.count(None)},
        "people": {
            "compared": len(both),
            "agree": sum(not one.is_disputed for one in both),
            "missed": sum(one.is_disputed and one.by_person == "no" for one in both),
        },
        "attempts": [
            one.key._asdict()
            | {
                "question": one.question,
                "judges": one.by_judges,
                "person": one.by_person,
                "reason": one.reason,
            }
            for one in answers
        ],
    }


def sentence_lines(sentence: str, answers: Sequence[SentenceAnswer], palette: Palette) -> Iterator[Text]:
    """The counts, and the attempts in which the judges say no or differ from a person."""
    counts = sentence_json(sentence, answers)
    yield Text(one_line(sentence, 2000), "bold")
    yield Text("The judges say: {yes:,} yes, {no:,} no, {unscored:,} unscored.".format(**counts["judges"]))
    people = counts["people"]
    measured = (
        f"They agree with people in {people['agree']:,} of {counted(people['compared'], 'attempt')}, "
        f"and say yes in {people['missed']:,} where a person says no."
    )
    yield Text(measured if people["compared"] else "No person's answer measures them yet.", palette.muted)
    shown = [one for one in answers if one.is_disputed or one.by_judges == "no"]
    for one in sorted(shown, key=lambda one: not one.is_disputed)[:_MOST_SHOWN]:
        said = f"{one.by_judges}{f', but a person says {one.by_person}' * one.is_disputed}"
        yield Text.assemble(
            (f"  {one_line(str(one.key), 60)}  ", palette.model),
            (said, palette.bad),
            f"  {one_line(one.reason, 600)}",
        )
    if shown[_MOST_SHOWN:]:
        yield Text(f"  … and {len(shown) - _MOST_SHOWN:,} more; --json has them all.", palette.muted)
