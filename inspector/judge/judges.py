"""The judges that the settings name."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inspector.chat.messages import CUT_OFF
from inspector.core.errors import InputError, os_errors_as
from inspector.core.jsontext import content_hash
from inspector.core.settings import RESERVED_REPLY_TOKENS, ModelSettings, Settings
from inspector.core.storage.disk import read_text
from inspector.judge.answers import JudgeAnswer, JudgeAnswerLog
from inspector.judge.case import JudgeCase
from inspector.judge.rubrics import RUBRICS, Matter, Rubric
from inspector.judge.rules import rules_score

RULES = "rules"
HOW_TO_ADD = 'To judge with a model, add [models.NAME] and [judge] models = ["NAME"] to m3inspect.toml.'

# Raising it makes every stored answer stale.
_METHOD = 1
_DEFAULT_ROOM = 60_000
_LEAST_ROOM = 1_000
_CHARACTERS_A_TOKEN = 3
_TOKENS_BESIDES = 2_000
_TOKENS_AN_IMAGE = 1_500
_LONGEST_RUBRIC = 100_000


@dataclass(frozen=True, eq=False)
class Judge:
    """A model with its rubrics. Without model settings, it is the rules judge."""

    name: str
    settings: ModelSettings | None
    rubrics: Mapping[Matter, Rubric]

    @property
    def model(self) -> str:
        return self.settings.model if self.settings else ""

    @property
    def room(self) -> int:
        """How many characters a record may take in its prompt."""
        return self._room_beside(self.settings.max_tokens if self.settings else None)

    @property
    def most_images(self) -> int:
        """The images may take a third of a context whose size is known."""
        if self.settings is None or not self.settings.vision:
            return 0
        fitting = (self.settings.context_tokens or sys.maxsize) // (3 * _TOKENS_AN_IMAGE)
        return max(1, min(self.settings.max_images, fitting))

    @cached_property
    def setups(self) -> dict[Matter, str]:
        """Each changes with all that bears on an answer, except the case and the reply limit."""
        return self._setups_with(self._room_beside(None))

    @cached_property
    def _released_setups(self) -> dict[Matter, str]:
        """As release 0.1.0 stored them, when `max_tokens` was part of them."""
        return self._setups_with(self.room)

    def _room_beside(self, reply_tokens: int | None) -> int:
        if self.settings is None or self.settings.context_tokens is None:
            return _DEFAULT_ROOM
        tokens = self.settings.context_tokens - (reply_tokens or RESERVED_REPLY_TOKENS) - _TOKENS_BESIDES
        return max(_LEAST_ROOM, tokens * _CHARACTERS_A_TOKEN)

    def _setups_with(self, room: int) -> dict[Matter, str]:
        own: list[object] | None = None
        if model := self.settings:
            own = [model.model, model.vision, model.temperature, room]
            # Only where they are set, so that the answers stored without them stay current.
            own += (
                [model.reasoning_effort, model.extra_body]
                if model.reasoning_effort or model.extra_body
                else []
            )
        return {
            matter: content_hash([_METHOD, self.name, own, rubric]) for matter, rubric in self.rubrics.items()
        }

    def should_ask_again(self, answer: JudgeAnswer) -> bool:
        """After a failed request, or a reply that was cut off at a lower limit than today's."""
        if self.settings and answer.problem == CUT_OFF:
            # Release 0.1.0 did not store the limit, but the tokens that were used reached it.
            return (answer.cut_off_at or answer.output_tokens) < self.settings.reply_tokens
        return answer.reply is None

    def contents_of(self, case: JudgeCase) -> tuple[str, ...]:
        """The hashes under which its answers on the case are found. New answers go under the last."""
        if self.settings and self.settings.vision:
            return case.contents_with_images
        if self.settings or case.matter == "curation":
            return case.contents
        # The rules see the gold, the settings and the outcome too, and what they say sums all that up.
        return (content_hash([case.content, rules_score(case)]),)

    def answer(self, matter: Matter, contents: Sequence[str], answers: JudgeAnswerLog) -> JudgeAnswer | None:
        """Its latest answer on a case; a failed request only if there is no other."""
        setups = self.setups[matter], self._released_setups[matter]
        own = [answer for answer in answers.on(contents) if answer.setup in setups]
        return next(
            (answer for answer in reversed(own) if answer.reply is not None), own[-1] if own else None
        )


def judges_of(settings: Settings, names: tuple[str, ...] | None = None) -> list[Judge]:
    """Those named, else those of `[judge]`, else the rules judge."""
    rubrics = dict(RUBRICS)
    files: dict[Matter, Path | None] = {
        "completion": settings.judge.rubric,
        "grounding": settings.judge.grounding_rubric,
    }
    for matter, file in files.items():
        if file and settings.path:
            rubrics[matter] = Rubric(_rubric(settings.path.parent, file), RUBRICS[matter].closing)
    chosen = dict.fromkeys(names or settings.judge.models)
    return [Judge(name, settings.model_named(name), rubrics) for name in chosen] or [
        Judge(RULES, None, RUBRICS)
    ]


def _rubric(folder: Path, written: Path) -> str:
    """Its text is sent away, so settings that get passed around must not be able to name any file."""
    path = folder / str(written).replace("\\", "/")
    real, root = path.resolve(), folder.resolve()
    if not real.is_relative_to(root) or any(part.startswith(".") for part in real.relative_to(root).parts):
        raise InputError(f"{path}: a rubric should be a visible file in or below the settings' folder.")
    with os_errors_as(f"{path}: cannot read the rubric"):
        if not real.is_file() or real.stat().st_size > _LONGEST_RUBRIC:
            raise InputError(f"{path}: there is no such rubric, or it is past the limit of 100 kB.")
        text = "\n".join(read_text(real).splitlines()).strip()
    if not text:
        raise InputError(f"{path}: the rubric is empty.")
    return text
