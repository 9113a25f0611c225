"""The messages sent to a chat model, and its replies."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from inspector.core.settings import ModelSettings
from inspector.core.trajectory import ToolSchema

if TYPE_CHECKING:
    from PIL.Image import Image

FailureKind = Literal["overflow", "truncated", "no-tools", "other"]

CUT_OFF = "the reply was cut off at `max_tokens`"
"""Stored in runs and judge answers, where it marks the work to do again with a higher limit."""

# Anthropic refuses a request with over 20 images if any of them is larger than this.
_LONGEST_SIDE = 2000
_LARGEST_PNG = 1_000_000


class RequestError(Exception):
    """The failure of one request, after which others may succeed. An unusable endpoint is a ServiceError."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True)
class ChatImage:
    """An encoded image in a message."""

    data: bytes = field(repr=False)
    media_type: str = "image/png"

    @classmethod
    def of(cls, image: "Image") -> "ChatImage":
        """Reduces a large image, and encodes it as PNG, or as JPEG where the PNG would be large."""
        if max(image.size) > _LONGEST_SIDE:
            image = image.copy()
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        buffer = io.BytesIO()
        image.save(buffer, "PNG")
        if buffer.tell() <= _LARGEST_PNG:
            return cls(buffer.getvalue())
        buffer = io.BytesIO()
        image.convert("RGB").save(buffer, "JPEG", quality=90)
        return cls(buffer.getvalue(), "image/jpeg")

    @property
    def uri(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


@dataclass(frozen=True)
class ToolRequest:
    """A native tool call, with its arguments as the model wrote them."""

    id: str
    name: str
    arguments: str


class OriginalReply(NamedTuple):
    """The assistant's message as the API at `path` returned it.

    Several providers refuse the next step unless their own fields come back, such as signed reasoning.
    """

    path: str
    content: Any


@dataclass(frozen=True)
class ChatMessage:
    """One message of a conversation, independent of the API that carries it."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    images: tuple[ChatImage, ...] = ()
    requests: tuple[ToolRequest, ...] = ()
    request_id: str = ""
    """For a tool message, the id of the call whose result it holds."""
    original: OriginalReply | None = field(default=None, repr=False)
    """For an assistant message, what is sent in place of `text`. Its calls are updated from `requests`."""


@dataclass(frozen=True)
class ChatReply:
    """A model's reply to one request."""

    text: str = ""
    requests: tuple[ToolRequest, ...] = ()
    reasoning: str = ""
    """The thinking that some endpoints return apart from the text."""
    cut_off: bool = False
    """Whether it ran into `max_tokens`."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    """US dollars, where the endpoint says."""
    time: float | None = None
    """When the reply came, in seconds since 1970."""
    seconds: float | None = None
    """How long the request took, without any wait for its turn or for a rate limit."""
    original: OriginalReply | None = field(default=None, repr=False)

    def as_message(self) -> ChatMessage:
        return ChatMessage("assistant", self.text, requests=self.requests, original=self.original)


class ChatModel(Protocol):
    """A model that answers a conversation."""

    name: str
    settings: ModelSettings

    async def complete(
        self, messages: Sequence[ChatMessage], tools: Sequence[ToolSchema] = (), *, may_call: bool = True
    ) -> ChatReply:
        """Raises RequestError or ServiceError. The tools' names must be ones that the endpoint accepts."""
        ...
