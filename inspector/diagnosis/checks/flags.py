"""Finds signs of trouble in an attempt alone. None of them shows that it is wrong."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, Trajectory, compact_arguments
from inspector.diagnosis.results import Flag
from inspector.diagnosis.wording import call_named, call_place, call_with_arguments, capitalised, failure
from inspector.facts.claims import claims_of, keeps_replies
from inspector.facts.conversation import FEWEST_IN_A_LOOP, Conversation, quoted
from inspector.facts.effects import CallEffect
from inspector.facts.failures import has_failed
from inspector.facts.gestures import acts_on_screen, only_looks
from inspector.facts.tool_names import ends_conversation
from inspector.images.roots import Roots

_LONGEST_REPLY = 20_000
# "I've confirmed that it ships today" may report a look-up.
_VAGUE_VERBS = ("confirmed", "completed", "finished", "done", "all done", "made", "put", "opened")
_SPEAKER = lazy_pattern(r"\b(I|we)\b", re.IGNORECASE)


class LoneAttempt(NamedTuple):
    """All that a flag may go by."""

    model: Trajectory
    effects: Sequence[CallEffect]
    roots: Roots
    by_trials: Flag | None = None
    """What the task's other trials say against it."""


def cut_off(attempt: LoneAttempt) -> Iterator[Flag]:
    """A log that keeps no words of the model, or no results, shows nothing by ending with a call."""
    model, last = attempt.model, len(attempt.model.calls) - 1
    if all(call.result is None for call in model.calls) or not keeps_replies(model) or model.lacks_content:
        return
    is_silent = not model.final_reply.strip() and not ends_conversation(model.calls[last].name)
    if is_silent or Conversation(model).breaks_off:
        yield Flag("cut-off", last, f"The attempt ends after {call_named(model, last)}, without a reply.")


def lasting_errors(attempt: LoneAttempt) -> Iterator[Flag]:
    """Each tool whose last call failed. A look-up is also made good by a change that works later."""
    model = attempt.model
    own = [m for m, call in enumerate(model.calls) if not call.by_user]
    failed = {m for m in own if has_failed(model.calls[m])}
    last_change = max((m for m in own if m not in failed and attempt.effects[m].is_shown_change), default=-1)
    for m in sorted(failed.intersection({model.calls[m].name: m for m in own}.values())):
        call = model.calls[m]
        said = f"{call_named(model, m)} {failure(call)}"
        if m == own[-1]:
            yield Flag("last-call-failed", m, f"{capitalised(said)}, and no call followed.", call.name)
        elif not (attempt.effects[m].reads and m < last_change):
            yield Flag("unrecovered-error", m, f"{capitalised(said)}, and never worked after.", call.name)


def loops(attempt: LoneAttempt) -> Iterator[Flag]:
    """One call with one result, over and over. After a change not made before, the count starts anew."""
    model, seen = attempt.model, set[object]()
    repeats: dict[object, list[int]] = {}
    found: dict[object, list[int]] = {}
    uses = Counter([(call.name, call.result) for call in model.calls])
    for m, call in enumerate(model.calls if max(uses.values(), default=0) >= FEWEST_IN_A_LOOP else ()):
        if model.lacks_content and call.arguments is None:
            continue
        same = call.name, compact_arguments(call), call.result
        if same not in seen and not attempt.effects[m].reads and not has_failed(call):
            repeats = {}
        seen.add(same)
        (places := repeats.setdefault(same, [])).append(m)
        if len(places) == FEWEST_IN_A_LOOP and not _is_routine(call):
            found.setdefault(same, places)
    for places in found.values():
        call = model.calls[places[0]]
        message = (
            f"The model calls {call_with_arguments(call)} {len(places):,} times"
            f"{' with the same result' * (call.result is not None)}, "
            f"from {call_place(model, places[0])} to {call_place(model, places[-1])}."
        )
        yield Flag("loop", places[1], message, call.name)


def other_trials(attempt: LoneAttempt) -> Iterator[Flag]:
    return filter(None, [attempt.by_trials])


def _is_routine(call: Call) -> bool:
    """Scrolling, pressing a key and waiting are repeated on purpose."""
    return call.by_user or acts_on_screen(call) or only_looks(call)


def empty_claims(attempt: LoneAttempt) -> Iterator[Flag]:
    """The model says that it has done something, and no call that worked could have changed anything."""
    calls = attempt.model.calls
    tried = [call for call, effect in zip(calls, attempt.effects, strict=True) if not effect.reads]
    if not all(map(has_failed, tried)):
        return
    for exchange in Conversation(attempt.model).exchanges:
        for claim in claims_of(exchange.reply[:_LONGEST_REPLY]):
            # Without a subject, it may be an item of a list, or tell the state that a look-up found.
            is_own = claim.is_own and (
                _SPEAKER.search(claim.clause) or exchange.reply.startswith(claim.clause)
            )
            is_news = claim.is_recent and not claim.is_own and "already" not in claim.clause
            is_news = is_news and not any(claim.verb in (call.result or "").lower() for call in calls)
            if (is_own or is_news) and (tried or claim.verb not in _VAGUE_VERBS):
                said = quoted(claim.sentence, claim.clause)
                yield Flag("empty-claim", None, f"The model says {said}, but no call changed anything.")
                return
