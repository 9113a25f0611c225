"""Sends requests to a model behind an OpenAI-compatible endpoint, and handles its refusals."""

import asyncio
import json
import os
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import httpx2

from inspector.chat.completions_api import CompletionsApi
from inspector.chat.messages import ChatMessage, ChatReply, RequestError
from inspector.chat.refusals import Cause, Refusal, refusal_in
from inspector.chat.responses_api import ResponsesApi
from inspector.chat.retries import LONGEST_WAIT, RateLimitPause, Retries
from inspector.chat.token_limits import ReplyLimit, estimate_prompt_tokens, seems_truncated
from inspector.core.errors import InputError, ServiceError, reason
from inspector.core.jsontext import encodable, map_strings
from inspector.core.settings import ModelSettings, Settings
from inspector.core.trajectory import ToolSchema
from inspector.core.trust import refuse_without_consent, unconfirmed

ChatApi = CompletionsApi | ResponsesApi

_CONNECT_SECONDS = 10
_LONGEST_MESSAGE = 400
# After this many 403s and no success, the cause is the account and not the inputs.
_MOST_FORBIDDEN = 8
# Of a tool, for the endpoints that refuse a longer one.
_SHORT_DESCRIPTION = 1024
_ENOUGH_CONTEXT = 32_768
_OLLAMA_ADVICE = "In Ollama, raise it with OLLAMA_CONTEXT_LENGTH=65536 and restart the server."
_ADVICE_WHEN_UNUSABLE: dict[Cause, str] = {
    "no-credit": "Add credit, or wait until the quota is renewed.",
    "needs-responses": 'Set `api = "responses"` for this model.',
    "bad-setting": "Check `temperature`, `reasoning_effort` and `extra_body`.",
    "bad-address": "Check `base_url` and `model`.",
}


class Endpoint:
    """A model's endpoint, to be used with `async with`. At most `concurrency` requests are in flight."""

    def __init__(self, name: str, settings: ModelSettings, warn: Callable[[str], None] | None = None) -> None:
        self.name = name
        self.settings = settings
        self.api: ChatApi = ResponsesApi() if settings.api == "responses" else CompletionsApi()
        self._warn = warn or (lambda _: None)
        self._checked: set[str] = set()
        self._key = _read_key(name, settings)
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._limit = ReplyLimit(settings)
        self._pause = RateLimitPause(self._announce_pause)
        self._forbidden = 0
        self._description_limit: int | None = None
        key = {"authorization": f"Bearer {self._key}"} if self._key else {}
        # Loading the system's certificates takes 25 ms, and plain HTTP needs none.
        is_plain = settings.base_url.startswith("http://")
        try:
            self._http = httpx2.AsyncClient(
                base_url=settings.base_url,
                headers={"accept": "application/json", "user-agent": "m3inspect", **key},
                timeout=httpx2.Timeout(settings.timeout, connect=_CONNECT_SECONDS),
                verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
                limits=httpx2.Limits(max_connections=settings.concurrency),
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
            raise InputError(
                f"{self._title} cannot be set up: {reason(error).rstrip('.')}. "
                "Check `base_url`, and the variables for proxies and certificates."
            ) from None

    @classmethod
    def from_settings(cls, settings: Settings, name: str, warn: Callable[[str], None] | None = None) -> Self:
        """Raises InputError for an endpoint that the user has not agreed to."""
        model = settings.model_named(name)
        refuse_without_consent(settings, unconfirmed(settings, [name]))
        return cls(name, model, warn)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def complete(
        self, messages: Sequence[ChatMessage], tools: Sequence[ToolSchema] = (), *, may_call: bool = True
    ) -> ChatReply:
        """Raises RequestError when this request fails, and ServiceError when none can succeed."""
        messages = messages if self.settings.vision else list(map(_without_images, messages))
        prompt_tokens = estimate_prompt_tokens(messages, tools)
        async with self._slots:
            limit = self._limit.for_prompt(prompt_tokens)
            retries = Retries(self._pause, self.settings.retries)
            while True:
                await self._pause.wait()
                api = self.api
                body = api.write_request(self.settings, messages, self._described(tools), limit)
                body |= {"tool_choice": "none"} if tools and not may_call else {}
                try:
                    return await self._send(api, body, messages)
                except httpx2.RequestError as error:
                    if not await retries.after_fault():
                        raise self._connection_error(error) from None
                except Refusal as refusal:
                    if lower := self._limit.lowered(limit, prompt_tokens, refusal):
                        limit = lower
                        if self._limit.highest < (self.settings.max_tokens or 0) and self._first("limit"):
                            self._warn(f"model {self.name} allows at most {lower:,} for `max_tokens`.")
                    elif not await self._prepare_retry(refusal, api, body, retries):
                        raise self._error_for(refusal) from None

    async def _send(self, api: ChatApi, body: dict[str, Any], messages: Sequence[ChatMessage]) -> ChatReply:
        settings = self.settings
        temperature = {} if settings.temperature is None else {"temperature": settings.temperature}
        body = map_strings(
            _merged({"model": settings.model, **temperature, **body}, settings.extra_body), encodable
        )
        started = time.perf_counter()
        response = await self._http.post(api.path, json=body)
        text = response.text
        if not response.is_success:
            raise Refusal(response.status_code, text, response.headers)
        try:
            content = json.loads(text)
            if refusal := refusal_in(content):
                raise refusal
            reply = api.read_reply(content)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RequestError("other", self._masked(f"the answer is no chat completion: {text}")) from None
        reply = replace(reply, time=round(time.time(), 3), seconds=round(time.perf_counter() - started, 3))
        self._pause.successes += 1
        await self._check_context(content, messages, reply)
        return reply

    def _described(self, tools: Sequence[ToolSchema]) -> list[ToolSchema]:
        most = self._description_limit
        return [tool.replace(description=tool.description[:most]) for tool in tools]

    async def _prepare_retry(
        self, refusal: Refusal, api: ChatApi, body: dict[str, Any], retries: Retries
    ) -> bool:
        """Whether the request is worth sending again, after a pause or in another format."""
        if refusal.cause == "rate-limit":
            seconds = refusal.retry_seconds
            if seconds and seconds > LONGEST_WAIT:
                raise self._unusable(refusal, f"It asks for a wait of {seconds / 60:,.0f} minutes.")
            return retries.after_rate_limit(seconds)
        if refusal.cause == "needs-responses" and self.settings.api == "auto":
            self.api = self.api if isinstance(self.api, ResponsesApi) else ResponsesApi()
            return api is not self.api
        if refusal.cause == "long-description":
            self._description_limit = _SHORT_DESCRIPTION
            if self._first("description"):
                self._warn(f"model {self.name} takes only {_SHORT_DESCRIPTION:,} characters about a tool.")
            sent = (tool.get("function", tool) for tool in body.get("tools", ()))
            return any(len(tool["description"]) > _SHORT_DESCRIPTION for tool in sent)
        if refusal.cause in ("bad-setting", "other") and api.adapt(body, refusal.message):
            return True
        return refusal.may_pass and await retries.after_fault(refusal.retry_seconds)

    def _error_for(self, refusal: Refusal) -> Exception:
        self._forbidden += refusal.cause == "forbidden"
        if refusal.cause == "bad-key":
            # The endpoint's message is left out: it often quotes part of the key.
            variable = self.settings.api_key_env
            advice = (
                f"Check the key in ${variable}." if variable else "Name a key's variable in `api_key_env`."
            )
            return ServiceError(f"{self._title} refused the key (HTTP {refusal.status}). {advice}")
        if self._forbidden >= _MOST_FORBIDDEN and not self._pause.successes:
            return self._unusable(refusal, "Check that the key may use this model.")
        if refusal.cause in _ADVICE_WHEN_UNUSABLE:
            return self._unusable(refusal, _ADVICE_WHEN_UNUSABLE[refusal.cause])
        if refusal.cause == "overflow" or refusal.cause == "no-tools":
            return RequestError(refusal.cause, self._describe(refusal))
        return RequestError("other", self._describe(refusal))

    def _unusable(self, refusal: Refusal, advice: str) -> ServiceError:
        return ServiceError(f"{self._title} answered {self._describe(refusal).rstrip('.')}. {advice}")

    def _connection_error(self, error: httpx2.RequestError) -> Exception:
        message = self._masked(reason(error))
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return ServiceError(f"{self._title} cannot be reached: {message}. Is it running?")
        if isinstance(error, httpx2.TimeoutException):
            return RequestError("other", f"no answer within {self.settings.timeout:g} s")
        return RequestError("other", f"the connection broke: {message}")

    async def _check_context(
        self, body: dict[str, Any], messages: Sequence[ChatMessage], reply: ChatReply
    ) -> None:
        """Ollama drops, without an error, what does not fit. Elsewhere, a low count may have other causes."""
        is_ollama = body.get("system_fingerprint") == "fp_ollama"
        if is_ollama and self._first("ollama") and (context := await self._small_ollama_context()):
            self._warn(
                f"model {self.name} has a context of {context:,} tokens, and Ollama silently drops what does "
                f"not fit. {_OLLAMA_ADVICE}"
            )
        if seems_truncated(messages, reply):
            words = f"model {self.name} read only {reply.input_tokens:,} tokens of a much longer prompt"
            if is_ollama:
                raise RequestError("truncated", f"{words}: its context is too small. {_OLLAMA_ADVICE}")
            if self._first("truncated"):
                self._warn(f"{words}, so its context seems too small.")

    async def _small_ollama_context(self) -> int | None:
        """The loaded model's context, if it is below `context_tokens`, or small where that is not set."""
        settings = self.settings
        address = settings.base_url.rstrip("/").removesuffix("/v1") + "/api/ps"
        with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
            for model in (await self._http.get(address, timeout=_CONNECT_SECONDS)).json()["models"]:
                if model["name"] in (settings.model, f"{settings.model}:latest"):
                    context = int(model["context_length"])
                    return context if context < (settings.context_tokens or _ENOUGH_CONTEXT) else None
        return None

    def _first(self, topic: str) -> bool:
        is_new = topic not in self._checked
        self._checked.add(topic)
        return is_new

    def _announce_pause(self, seconds: float) -> None:
        self._warn(f"model {self.name} is at its rate limit (HTTP 429). Waiting {seconds:.0f} s.")

    @property
    def _title(self) -> str:
        return f"the endpoint of model {self.name}, {self.settings.base_url},"

    def _describe(self, refusal: Refusal) -> str:
        return f"HTTP {refusal.status}: {self._masked(refusal.message)}"

    def _masked(self, text: str) -> str:
        return (text.replace(self._key, "‹key›") if self._key else text)[:_LONGEST_MESSAGE]


def _without_images(message: ChatMessage) -> ChatMessage:
    if not message.images:
        return message
    return replace(
        message, text=f"{message.text}\n[Images are left out: this model reads text only.]", images=()
    )


def _merged(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Tables are merged, so that `reasoning.summary` in `extra_body` keeps the `reasoning.effort`."""
    tables = (key for key in extra if isinstance(body.get(key), dict) and isinstance(extra[key], dict))
    return body | extra | {key: body[key] | extra[key] for key in tables}


def _read_key(name: str, settings: ModelSettings) -> str:
    if settings.api_key_env is None:
        return ""
    key = os.environ.get(settings.api_key_env, "").strip()
    if not key:
        raise InputError(f"model {name} takes its key from ${settings.api_key_env}, which is not set.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"${settings.api_key_env} holds characters that a key cannot have. Set it again.")
    return key
