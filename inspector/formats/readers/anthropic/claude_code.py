"""Makes one trajectory of a Claude Code session, with each subagent under the call that started it."""

from collections.abc import Hashable
from itertools import takewhile

from msgspec.structs import replace

from inspector.formats.fields import Record, text_at
from inspector.formats.logs.items import SourceFile
from inspector.formats.logs.messages import LoggedCall
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent
from inspector.formats.readers.anthropic.claude_code_events import MessageEvent, SessionLog, subagent_logs

# What Claude Code writes in the user's name when they use one of its own commands.
_COMMANDS = ("<command-", "<local-command-", "<bash-")


def session_record(session: SessionLog, origin: SourceFile) -> Record:
    events, name, files = session.events, session.name, []
    if all(event.is_sidechain for event in events):
        # A subagent's file that is opened alone is a trajectory of its own.
        name = "/".join(filter(None, [name, events[0].agent]))
        events = [event._replace(is_sidechain=False) for event in events]
    else:
        files = list(subagent_logs(session, origin))
    return _SessionReader(origin, session, files).record(events, name)


class _SessionReader:
    """The state of one session while its messages go into a record."""

    def __init__(self, origin: SourceFile, session: SessionLog, files: list[SessionLog]) -> None:
        self._builder, self._session = RecordBuilder(origin), session
        self._started_by = {a: call for log in [*files, session] for a, call in log.started_by.items()}
        self._files = sorted(files, key=lambda log: log.events[0].message.time or 0)
        """The subagents' files that have no place yet."""
        self._seen: set[Hashable] = set()
        self._calls: dict[str, LoggedCall] = {}
        self._by_prompt: dict[str, str] = {}
        self._subagents: dict[str, Subagent] = {}
        """By the agent's id, the id of its call, and the uuid of each of its lines."""
        self._command: MessageEvent | None = None
        self._last_response: Hashable = None
        self._reply: list[str] = []
        self._error = ""

    def record(self, events: list[MessageEvent], name: str) -> Record:
        self._command = _asking_command(events)
        for event in events:
            self._add_files_before(event.message.time)
            self._add(event)
        while self._files:
            self._add_file(self._files[0])
        self._builder.reply = "\n".join(self._reply)
        # A stream may go on after its last result.
        sums = self._builder.totals()
        self._builder.add_usage({n: max(total, sums.get(n, 0)) for n, total in self._session.totals.items()})
        return self._builder.record(id=name, harness_error=self._error or self._session.error)

    def _add_files_before(self, time: float | None) -> None:
        """A subagent that no call started, such as the one that sums up the context, stands at its time."""
        for log in list(takewhile(lambda log: (log.events[0].message.time or 0) < (time or 0), self._files)):
            if log in self._files and log.name not in self._started_by and log.events[0].message.time:
                self._add_file(log)

    def _add_file(self, log: SessionLog) -> None:
        self._files.remove(log)
        for event in log.events:
            self._add(event._replace(is_sidechain=True, agent=event.agent or log.name))

    def _add(self, event: MessageEvent) -> None:
        """A subagent's message can be both in its file and in a `progress` line of the session."""
        if event.uuid and event.uuid in self._seen:
            return
        self._seen.add(event.uuid)
        subagent = self._subagent(event) if event.is_sidechain else None
        if event.message.role != "assistant":
            self._add_input(event, subagent)
        elif not event.is_meta:
            self._add_response(event, subagent)
        else:
            self._builder.add_context(event.message.text, subagent)
            self._error = event.message.text if event.is_api_error and not subagent else self._error

    def _subagent(self, event: MessageEvent) -> Subagent:
        call = event.parent_call or self._started_by.get(event.agent, "")
        keys = [key for key in (event.agent, call, event.parent_uuid) if key] or [""]
        found = next((self._subagents[key] for key in keys if key in self._subagents), None)
        # The oldest logs link a subagent to its call only by the prompt.
        by_prompt = self._by_prompt.pop(event.message.text, "") if event.message.role == "user" else ""
        if found is None or (by_prompt and keys == [""]):
            call = call or by_prompt
            kind = text_at(self._calls[call].arguments, "subagent_type") if call in self._calls else ""
            found = self._builder.subagent(call, kind)
        self._subagents |= dict.fromkeys([*keys, event.uuid], found)
        return found

    def _add_input(self, event: MessageEvent, subagent: Subagent | None) -> None:
        message = event.message
        is_injected = event.is_meta or (message.text.startswith(_COMMANDS) and event is not self._command)
        results = [
            one for one in message.results if not (subagent and one.id) or self._is_new("result", one.id)
        ]
        role = "system" if is_injected else message.role
        self._builder.add(replace(message, role=role, results=results), subagent=subagent)

    def _add_response(self, event: MessageEvent, subagent: Subagent | None) -> None:
        response = event.response or object()
        calls = [call for call in event.message.calls if not call.id or self._is_new(response, call.id)]
        message = replace(event.message, calls=calls)
        self._builder.add(message, response, subagent)
        if not subagent:
            said = self._reply if response == self._last_response and not calls else []
            is_reply = message.text and not (calls and self._builder.waiting)
            self._reply = [*said, message.text] if is_reply else said
            self._last_response, self._error = response, ""
        for call in calls:
            self._calls[call.id] = call
            self._seen.discard(("result", call.id))
            if prompt := text_at(call.arguments, "prompt"):
                self._by_prompt.setdefault(prompt, call.id)
            for log in [log for log in self._files if self._started_by.get(log.name) == call.id]:
                if log in self._files:
                    self._add_file(log)

    def _is_new(self, *key: Hashable) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _asking_command(events: list[MessageEvent]) -> MessageEvent | None:
    """The slash command that is the question, where the user typed nothing else before the first answer."""
    own = (event for event in events if not event.is_sidechain and not event.is_meta)
    opening = [
        one for one in takewhile(lambda event: event.message.role != "assistant", own) if one.message.text
    ]
    if any(not event.message.text.startswith(_COMMANDS) for event in opening):
        return None
    return next((event for event in reversed(opening) if "<command-name>" in event.message.text), None)
