"""The judges' answers, stored beside the run as they arrive."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from inspector.chat.messages import CUT_OFF, ChatMessage
from inspector.core.frozen_model import FrozenModel, Share
from inspector.core.jsontext import content_hash
from inspector.core.storage.disk import now
from inspector.core.storage.record_log import RecordLog
from inspector.core.text.credentials import masked
from inspector.core.trajectory import Key
from inspector.judge.rubrics import Matter

_VERSION = 1


class JudgeAnswer(FrozenModel, frozen=True, kw_only=True):
    """One judge's answer on one case. A failed request has no reply.

    `setup` is a hash of the judge's model and rubric, and `content` a hash of the case.
    """

    task: str
    trial: int | str | None = None
    matter: Matter
    judge: str
    model: str
    setup: str
    content: str
    prompt: str = ""
    """The id of the exact prompt, which is kept in a file of its own."""
    reply: str | None = None
    score: Share | None = None
    problem: str = ""
    """Why it is unscored."""
    input_tokens: int = 0
    output_tokens: int = 0
    cut_off_at: int | None = None
    """The reply limit, if the reply ran into it."""
    at: str = ""


class JudgeAnswerLog:
    """The stored answers on one run or gold file, and the prompts that they answer."""

    def __init__(self, file: Path, moved: Mapping[Key, Key] | None = None) -> None:
        """`moved` has the run's `moved_keys`."""
        self._moved = moved or {}
        self._answers = RecordLog.beside(file, "judges.jsonl", _VERSION)
        self._prompts = RecordLog.beside(file, "prompts.jsonl", _VERSION)
        self._kept_prompts: set[str] = set()
        self.reload()

    def reload(self) -> None:
        self.warnings: list[str] = []
        self.count = 0
        self.has_model_answers = False
        self._by_content: dict[str, list[JudgeAnswer]] = defaultdict(list)
        self._by_task: dict[tuple[Key, Matter], list[JudgeAnswer]] = defaultdict(list)
        for answer in self._answers.read(JudgeAnswer.read, self.warnings):
            # Earlier releases could take a part score for the total, so the reply is what counts.
            if answer.matter == "completion" and answer.model and answer.reply and answer.problem != CUT_OFF:
                from inspector.judge.reading import read_reply  # Not at the top, as it imports pydantic.

                answer = answer.replace(**read_reply(answer.matter, answer.reply))
            self._take(answer)

    def is_outdated(self) -> bool:
        return self._answers.is_outdated()

    def on(self, contents: Sequence[str]) -> list[JudgeAnswer]:
        """Oldest first. Equal cases share their answers, whatever task or trial they are."""
        return [answer for content in contents for answer in self._by_content.get(content, ())]

    def of_task(self, key: Key, matter: Matter) -> Sequence[JudgeAnswer]:
        return self._by_task.get((key, matter), ())

    def add(self, answer: JudgeAnswer, prompt: Sequence[ChatMessage] = ()) -> JudgeAnswer:
        written = [{"role": one.role, "text": one.text, "images": len(one.images)} for one in prompt]
        said = masked({"reply": answer.reply, "problem": answer.problem})
        stored = {"at": now(), "prompt": content_hash(written) if written else ""}
        answer = answer.replace(**said | stored)
        self._answers.append(answer.as_json())
        self._take(answer)
        if written and answer.prompt not in self._kept_prompts:
            self._prompts.append({"id": answer.prompt, "messages": written})
            self._kept_prompts.add(answer.prompt)
        return answer

    def prompt_of(self, answer: JudgeAnswer) -> str:
        """As it was sent. Slow, because the prompts are read only now."""
        for line in self._prompts.read(dict, []):
            if line.get("id") == answer.prompt and isinstance(messages := line.get("messages"), list):
                return "\n\n".join(
                    f"# {one.get('role')}{' (with images)' * bool(one.get('images'))}\n{one.get('text')}"
                    for one in messages
                    if isinstance(one, dict)
                )
        return "No prompt is stored for this answer."

    def _take(self, answer: JudgeAnswer) -> None:
        self.count += 1
        self.has_model_answers |= bool(answer.model)
        self._by_content[answer.content].append(answer)
        key = Key(answer.task, answer.trial)
        self._by_task[self._moved.get(key, key), answer.matter].append(answer)
