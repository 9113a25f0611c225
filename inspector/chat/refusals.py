"""Finds the cause of an endpoint's error. Providers share no codes for these, so the words decide."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from time import time
from typing import Any, Literal

Cause = Literal[
    "bad-key",
    "no-credit",
    "needs-responses",
    "too-large-for-rate",
    "rate-limit",
    "flagged",
    "forbidden",
    "overflow",
    "limit-too-high",
    "no-tools",
    "long-description",
    "bad-setting",
    "bad-address",
    "other",
]

_ANY = range(200, 500)
_BAD_REQUEST = (400, 422)
_LIMIT_FIELD = r"max_(completion_|output_|new_)?tokens|maxOutputTokens"
_OVERFLOW = (
    r"context[ _](length|window|size|limit)|maximum (context|prompt length|model length)"
    r"|(prompt|input) is too long|too many tokens|exceeds the maximum (number of tokens|allowed input)"
    r"|reduce the length of the messages|range of input length|exceeded model token limit|`inputs` tokens"
)
# How the providers' own failures end a reply. Gemini adds its reason, as in `content_filter: RECITATION`.
_FAILED_ENDING = re.compile(r"(network_)?error|content_filter|insufficient_system_resource|abort")
# The first row whose statuses and words both fit gives the cause.
_CAUSES: tuple[tuple[Cause, range | tuple[int, ...], str], ...] = (
    ("bad-key", (401,), ""),
    ("no-credit", (402,), ""),
    ("flagged", (403,), r"flagged|moderation|guardrail|content.?(policy|filter)|safety"),
    (
        "bad-key",
        (400, 403),
        r"(incorrect|invalid|valid|missing) api.?key|api.?key.(is.)?(not.valid|invalid|expired)",
    ),
    ("no-credit", _ANY, r"insufficient.(quota|balance|credits)|credit balance|spending limit|any credits"),
    ("no-credit", _ANY, r"reached your (specified )?API usage limits|key limit exceeded"),
    # Gemini says "You exceeded your current quota" of a per-minute limit too, so those words decide nothing.
    ("no-credit", (429,), r"per.?day"),
    ("too-large-for-rate", (413, 429), r"request too large.*tokens per min"),
    ("rate-limit", (429,), ""),
    ("forbidden", (403,), ""),
    ("needs-responses", (400, 404), r"(use|only supported in) (the )?(/?v1/responses|responses api)"),
    ("long-description", _BAD_REQUEST, r"description'?: string too long|too long - '[\w.]+\.description'"),
    ("overflow", range(200, 600), _OVERFLOW),
    ("overflow", (413,), ""),
    (
        "limit-too-high",
        _BAD_REQUEST,
        rf"({_LIMIT_FIELD}).*(too large|greater than|less than|range|at most|exceed|>|<=)",
    ),
    ("no-tools", range(200, 600), r"not support (tool|function)|tools?'?( \w+)? (is |are )?not supported"),
    ("no-tools", range(200, 600), r"enable-auto-tool-choice|requires --jinja|that support tool use"),
    ("bad-setting", _BAD_REQUEST, r"unsupported.(parameter|value)|unrecognized request argument"),
    ("bad-address", (404, 405, *range(300, 400)), ""),
)


class Refusal(Exception):
    """An error from an endpoint: its HTTP status, body and headers."""

    def __init__(self, status: int, body: str, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        self.status, self.body, self._headers = status, body, headers

    @cached_property
    def cause(self) -> Cause:
        for cause, statuses, words in _CAUSES:
            if self.status in statuses and re.search(words, self._words, re.IGNORECASE):
                return cause
        return "other"

    @cached_property
    def message(self) -> str:
        """The sentence for people, wherever the provider has put it."""
        found = self._content
        while isinstance(found, dict | list) and found:
            if isinstance(found, list):
                found = found[0]
            elif inner := found.get("message") or found.get("error") or found.get("detail"):
                # OpenRouter says only "Provider returned error", and quotes the provider beside it.
                quoted = found["metadata"].get("raw") if isinstance(found.get("metadata"), dict) else None
                found = f"{inner}: {quoted}" if quoted else inner
            else:
                break
        return str(found)

    @property
    def may_pass(self) -> bool:
        """Whether it is the provider's own failure, so that the same request may work in a moment."""
        return self.cause == "other" and (self.status in (200, 408, 409) or self.status >= 500)

    @property
    def counts_reply_tokens(self) -> bool:
        """Whether an overflow includes the tokens asked for the reply, so that a lower limit may fit."""
        words = rf"{_LIMIT_FIELD}|(in|for) the (completion|output)|output tokens"
        return re.search(words, self.message) is not None

    @property
    def context_tokens(self) -> int | None:
        found = re.search(r"maximum context length (?:is|of) (\d{3,9})", self.message)
        return int(found[1]) if found else None

    @property
    def retry_seconds(self) -> float | None:
        """How long the endpoint asks to wait, in a header or in its message."""
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            if re.fullmatch(r"\d+(\.\d+)?", value := self._headers.get(header, "")):
                return float(value) * unit
        with suppress(ValueError):
            return max(0, parsedate_to_datetime(self._headers.get("retry-after", "")).timestamp() - time())
        words = r"(?:retry|try again) (?:in|after) (?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s)"
        if found := re.search(words, self.message, re.IGNORECASE):
            return 60 * float(found[1] or 0) + float(found[2]) / (1000 if found[3] == "ms" else 1)
        return None

    @cached_property
    def _content(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return self.body

    @cached_property
    def _words(self) -> str:
        """The message with its JSON escapes decoded, and the codes around it."""
        return f"{self.message[:4000]}\n{self.body[:4000]}"


def refusal_in(body: dict[str, Any]) -> Refusal | None:
    """The provider's failure in a body that came with HTTP 200. Any text beside it is not a whole reply."""
    choices = body.get("choices")
    first = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    if not (error := body.get("error") or first.get("error") or _failed_ending(body, first)):
        return None
    code = error.get("code") if isinstance(error, dict) else None
    status = code if type(code) is int else 429 if code == "rate_limit_exceeded" else 200
    return Refusal(status, json.dumps({"error": error}), {})


def _failed_ending(body: dict[str, Any], choice: dict[str, Any]) -> str:
    why = (body.get("incomplete_details") or {}).get("reason")
    if _FAILED_ENDING.match(str(choice.get("finish_reason"))):
        ending = choice["finish_reason"]
    elif body.get("status") in ("failed", "cancelled", "queued", "in_progress"):
        ending = body["status"]
    elif why not in (None, "max_output_tokens", "max_tokens"):
        ending = why
    else:
        return ""
    return f"the provider ended the reply with `{ending}`"
