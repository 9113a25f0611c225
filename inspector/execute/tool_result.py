"""A tool call's result, and how a record stores it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.core.jsontext import map_strings

_ERROR = "[Tool error] "
# By how their base64 begins.
_IMAGE_TYPES = {"/9j/": "image/jpeg", "R0lG": "image/gif", "UklG": "image/webp"}


@dataclass(frozen=True)
class ToolResult:
    """The texts, structured values and images that a tool call returned."""

    texts: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()
    """Structured results that the texts do not already hold."""
    images: tuple[str, ...] = field(default=(), repr=False)
    """Each image in base64."""
    is_error: bool = False
    seconds: float = 0.0
    fault: str = ""
    """Why the server itself failed, if it did. That is no mistake of the model."""

    @classmethod
    def failure(cls, message: str, fault: bool = False) -> "ToolResult":
        return cls((_ERROR + message,), is_error=True, fault=message if fault else "")

    @classmethod
    def unknown(cls, tool: str) -> "ToolResult":
        return cls((f"Unknown tool: {tool}",), is_error=True)

    @classmethod
    def of_response(cls, response: Mapping[str, Any]) -> "ToolResult":
        """Reads the `result` or the `error` of MCP's response to a call."""
        if "error" in response:
            return cls.failure(str(response["error"].get("message")))
        result, texts, images = response["result"], [], []
        for part in result.get("content") or ():
            kind, resource = part.get("type"), part.get("resource") or {}
            if "text" in part or "text" in resource:
                texts.append(str(part.get("text", resource.get("text"))))
            elif kind == "image" or str(resource.get("mimeType")).startswith("image/"):
                images.append(str(part.get("data", resource.get("blob"))))
            elif kind == "resource_link":
                texts.append(f"[resource {part.get('name')}: {part.get('uri')}]")
            elif resource:
                texts.append(f"[resource {resource.get('uri')}, {resource.get('mimeType')}]")
            else:
                texts.append(f"[{kind}, {part.get('mimeType')}]")
        value = result.get("structuredContent")
        values = () if value is None or _repeats(value, texts, images) else (value,)
        if is_error := bool(result.get("isError")):
            texts[:1] = [f"{_ERROR}{texts[0] if texts else 'the call failed'}"]
        return cls(tuple(texts), values, tuple(images), is_error)

    def as_response(self) -> dict[str, Any]:
        """As an MCP server would send it."""
        texts = [self.text.removeprefix(_ERROR)] if self.text or not self.images else []
        content = [{"type": "text", "text": text} for text in texts]
        content += [
            {"type": "image", "data": image, "mimeType": _IMAGE_TYPES.get(image[:4], "image/png")}
            for image in self.images
        ]
        return {"result": {"content": content} | ({"isError": True} if self.is_error else {})}

    @classmethod
    def stored(cls, result: str, is_error: bool = False) -> "ToolResult":
        """Reads the `result` of a recorded call."""
        content = json_or_text(result)
        if isinstance(content, dict) and content.keys() == {"text_parts", "json_parts", "images"}:
            parts = content["text_parts"], content["json_parts"], content["images"]
            if all(isinstance(part, list) for part in parts):
                return cls(tuple(map(str, parts[0])), tuple(parts[1]), tuple(map(str, parts[2])), is_error)
        return cls((result,), is_error=is_error)

    def rewritten(self, change: Callable[[str], str]) -> "ToolResult":
        """A copy with `change` applied to every text, also within the values."""
        texts, values = tuple(map(change, self.texts)), tuple(map_strings(self.values, change))
        return replace(self, texts=texts, values=values, fault=change(self.fault))

    @property
    def text(self) -> str:
        """The texts and values as one text, without the images."""
        return "\n".join([*self.texts, *(json.dumps(value, ensure_ascii=False) for value in self.values)])

    @property
    def result(self) -> str:
        """The result as M³-Bench stores it: the text, or a JSON object of the parts if it has images."""
        if not self.images:
            return self.text
        parts = {"text_parts": self.texts, "json_parts": self.values, "images": self.images}
        return json.dumps(parts, ensure_ascii=False)


def json_or_text(text: str) -> Any:
    """The text parsed as JSON, or the text itself if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _repeats(value: Any, texts: list[str], images: list[str]) -> bool:
    """Whether a structured result only repeats the other parts, perhaps wrapped as `{"result": …}`."""
    inner = next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
    said = [*texts, *map(json_or_text, texts)]
    if value in said or inner in said or (bool(texts) and inner in (texts, said[len(texts) :])):
        return True
    return bool(images) and images[0] in json.dumps(value)
