"""Finds and reads m3inspect.toml."""

import codecs
import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inspector.errors import InputError, reason

FILE_NAME = "m3inspect.toml"
PAIR_BY = ("id", "question", "order")

_PAGING = ("n", "limit", "offset", "page", "page_size", "per_page", "top_k", "max_results", "num_results")
_STYLING = ("thickness", "line_width", "font_size", "font_scale", "color", "opacity", "blur_strength")
_STYLING_FLAGS = ("bold", "italic", "filled")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Tolerance(_Section):
    """Differences that are shown, but do not make a pair suspect."""

    box_overlap: float = Field(default=0.7, ge=0, le=1)
    place_km: float = Field(default=1.0, ge=0)
    minor_numbers: tuple[str, ...] = (*_PAGING, "max_result_count", *_STYLING, *_STYLING_FLAGS)


class Settings(_Section):
    """The contents of the settings file, with `gold` resolved against the file's folder."""

    version: int = Field(default=1, ge=1, le=1)
    gold: Path | None = None
    ignore_arguments: tuple[str, ...] = ()
    aliases: dict[str, str] = Field(default_factory=dict)
    pair_by: Literal["id", "question", "order"] | None = None
    suspect: Tolerance = Field(default_factory=Tolerance)
    # Reserved for servers, endpoints and judges: accepted, and never acted on.
    servers: str | None = None
    models: dict[str, dict[str, Any]] = Field(default_factory=dict)
    judge: dict[str, Any] = Field(default_factory=dict)


def load_settings(near: Path, given: Path | None = None) -> Settings:
    """The settings in `given`, else the nearest ones at or above the file `near`, else the defaults."""
    found = (folder / FILE_NAME for folder in near.resolve().parents)
    path = given or next((path for path in found if path.is_file()), None)
    return _read(path) if path else Settings()


def _read(path: Path) -> Settings:
    try:
        data = path.read_bytes()
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
        settings = Settings.model_validate(tomllib.loads(text))
    except OSError as error:
        raise InputError(f"{path}: cannot read the settings: {reason(error)}.") from None
    except UnicodeError:
        raise InputError(f"{path}: the settings are not Unicode text. Save them as UTF-8.") from None
    except ValidationError as error:
        raise InputError(_complaint(path, text, error)) from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"{path}{f':{line[1]}' if line else ''}: not valid TOML: {error}.") from None
    if settings.gold is None:
        return settings
    gold = Path(str(settings.gold).replace("\\", "/"))
    if gold.parts[:1] == ("~",):
        gold = gold.expanduser()
    return settings.model_copy(update={"gold": path.parent / gold})


def _complaint(path: Path, text: str, error: ValidationError) -> str:
    first = error.errors()[0]
    keys = [part for part in first["loc"] if isinstance(part, str)]
    spelling = re.compile(rf"^[\s\[\"']*(\w+\.)*{re.escape(keys[-1])}[\"']?\s*[=\].]")
    line = next((n for n, content in enumerate(text.split("\n"), 1) if spelling.match(content)), None)
    where = f"{path}:{line}" if line else str(path)
    name = ".".join(keys)
    if first["type"] == "extra_forbidden":
        valid = list((Tolerance if len(keys) > 1 else Settings).model_fields)
        near = difflib.get_close_matches(keys[-1], valid, n=1)
        advice = f"Did you mean `{near[0]}`?" if near else f"The settings here are: {', '.join(valid)}."
        return f"{where}: `{name}` is not a setting. {advice}"
    if keys == ["version"]:
        return f"{where}: this release reads settings of version 1. Upgrade m3inspect."
    message = first["msg"].replace("Input should", "should").replace("valid tuple", "list")
    return f"{where}: `{name}` {message}."
