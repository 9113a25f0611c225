"""Finds and reads m3inspect.toml."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PrivateAttr, ValidationError, field_validator

from inspector.core.demands import PriceTable, Rules, ToolSettings
from inspector.core.errors import InputError, reason
from inspector.core.jsontext import leaves
from inspector.core.storage.disk import read_text
from inspector.core.text.credentials import add_key_variables
from inspector.core.trajectory import Coordinates

TOOLBOX = ("images", "barcodes", "files", "catalogue", "math", "charts")
"""The names of the bundled MCP servers."""
FILE_NAME = "m3inspect.toml"
PAIR_BY = ("id", "question", "order")
DEFAULT_REPLY_TOKENS = 32_768
"""What the M³-Bench authors allow a reply. A reasoning model's thinking counts against it."""
RESERVED_REPLY_TOKENS = 4096
"""The part of a context that prompts leave free by default. Stored judge answers depend on it."""

RESULT_COUNT_KEYS = (
    "n",
    "limit",
    "page_size",
    "per_page",
    "top_k",
    "max_results",
    "num_results",
    "max_result_count",
)
_STYLING = ("thickness", "line_width", "font_size", "font_scale", "color", "opacity", "blur_strength")
_STYLING_FLAGS = ("bold", "italic", "filled")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Tolerance(_Section):
    """The `[suspect]` table: differences that are shown, but do not make a pair suspect."""

    box_overlap: float = Field(default=0.7, ge=0, le=1)
    place_km: float = Field(default=1.0, ge=0)
    minor_numbers: tuple[str, ...] = (*RESULT_COUNT_KEYS, *_STYLING, *_STYLING_FLAGS)


class VisionTools(_Section):
    """The `[vision]` table: patterns for the tools of the vision metrics. The defaults are M³-Bench's."""

    perception: tuple[str, ...] = (
        *("ocr/perform_ocr", "pyzbar-mcp/scan_barcode", "imagesorcery-mcp/*"),
        *("dinox-mcp/detect-all-objects", "dinox-mcp/detect-objects-by-text"),
    )
    grounding: tuple[str, ...] = (
        *("amazon/search_products", "google-maps/places_text_search", "wiki/search"),
        *("car-price/*", "food_nutrition_mcp/*"),
    )


class ModelSettings(_Section):
    """A model behind an OpenAI-compatible endpoint."""

    model: str = Field(min_length=1)
    base_url: str
    api_key_env: str | None = None
    api: Literal["auto", "chat", "responses"] = "auto"
    vision: bool = True
    max_images: int = Field(default=8, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)
    context_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0)
    reasoning_effort: str | None = Field(default=None, min_length=1)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    timeout: float = Field(default=900, gt=0, allow_inf_nan=False)
    retries: int = Field(default=2, ge=0)
    concurrency: int = Field(default=4, ge=1)
    tools: Literal["auto", "native", "prompted"] = "auto"
    max_tools: int = Field(default=128, ge=1)

    @property
    def reply_tokens(self) -> int:
        """The most tokens that a reply may take."""
        return self.max_tokens or min(DEFAULT_REPLY_TOKENS, self.context_tokens or DEFAULT_REPLY_TOKENS)

    @field_validator("extra_body")
    @classmethod
    def _no_own_fields(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := body.keys() & {"model", "messages", "input", "tools", "stream"}:
            raise ValueError(f"cannot set `{min(taken)}`, which m3inspect sets")
        if limit := body.keys() & {"max_tokens", "max_completion_tokens", "max_output_tokens"}:
            raise ValueError(f"cannot set `{min(limit)}`. Use the setting `max_tokens`")
        return body

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not is_web_address(url):
            raise ValueError("should be an address such as http://127.0.0.1:8000/v1")
        if urlsplit(url).username or urlsplit(url).query:
            raise ValueError("should hold no password or query. Name the key's variable in `api_key_env`")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError("should be the name of an environment variable, not the key itself")
        return name


class Timeouts(_Section):
    """The `[timeouts]` table: how many seconds to wait for an MCP server."""

    start: float = Field(default=60, gt=0, allow_inf_nan=False)
    call: float = Field(default=60, gt=0, allow_inf_nan=False)


class LessonSettings(_Section):
    """The memory, and how lessons are taken from it. `memory` is relative to the settings file."""

    memory: Path | None = None
    model: str | None = None
    encoder: str | None = None
    streams: tuple[Literal["visual", "logical"], ...] = ("visual", "logical")
    top: int = Field(default=3, ge=1)
    min_similarity: float = Field(default=0.7, ge=0, le=1)
    look_alike: float = Field(default=0.8, ge=0, le=1)
    merge_similarity: float = Field(default=0.7, ge=0, le=1)
    attention: bool = True
    own: bool = False


class JudgeSettings(_Section):
    """The `[judge]` table: the models that judge, and rubric files relative to the settings."""

    models: tuple[str, ...] = ()
    rubric: Path | None = None
    grounding_rubric: Path | None = None


class ReviewSettings(_Section):
    """The `[review]` table: the categories from which an annotator chooses why to flag or reject."""

    reasons: tuple[Annotated[str, Field(min_length=1)], ...] = (
        *("wrong argument", "wrong tool", "missing call", "needless call", "wrong order", "wrong reply"),
        *("bad question or image", "other"),
    )


class Settings(_Section):
    """The contents of the settings file, with `gold` and `servers` resolved against the file's folder."""

    version: int = Field(default=1, ge=1, le=1)
    gold: Path | None = None
    ignore_arguments: tuple[str, ...] = ()
    aliases: dict[str, str] = Field(default_factory=dict)
    pair_by: Literal["id", "question", "order"] | None = None
    coordinates: Coordinates | None = None
    suspect: Tolerance = Field(default_factory=Tolerance)
    vision: VisionTools = Field(default_factory=VisionTools)
    tools: dict[str, ToolSettings] = Field(default_factory=dict)
    rules: Rules = ()
    prices: PriceTable = None
    servers: Path | None = None
    pass_env: tuple[str, ...] = ()
    toolbox: tuple[str, ...] = ()
    timeouts: Timeouts = Field(default_factory=Timeouts)
    lessons: LessonSettings = Field(default_factory=LessonSettings)
    models: dict[str, ModelSettings] = Field(default_factory=dict)
    keys: dict[str, str] = Field(default_factory=dict)
    judge: JudgeSettings = Field(default_factory=JudgeSettings)
    review: ReviewSettings = Field(default_factory=ReviewSettings)

    # Private, so that no file can vouch for itself.
    _path: Path | None = PrivateAttr(default=None)
    _consented: bool = PrivateAttr(default=False)

    @property
    def memory_folder(self) -> Path:
        """Where the lessons are kept."""
        return (self.path.parent if self.path else Path()) / (self.lessons.memory or "m3inspect.lessons")

    @field_validator("keys", mode="before")
    @classmethod
    def _dotted(cls, keys: Any) -> Any:
        """TOML reads `task.next = "x"` as a table within a table."""
        return (
            {".".join(map(str, path)): key for path, key in leaves(keys)}
            if keys and isinstance(keys, dict)
            else keys
        )

    @field_validator("pass_env")
    @classmethod
    def _variables(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in names):
            raise ValueError('should list names of environment variables, such as ["TMDB_API_KEY"]')
        return names

    @field_validator("toolbox", mode="before")
    @classmethod
    def _bundled(cls, names: Any) -> Any:
        if isinstance(names, bool):
            return TOOLBOX if names else ()
        if not isinstance(names, list | tuple) or any(name not in TOOLBOX for name in names):
            raise ValueError(f"should be true, or a list from: {', '.join(TOOLBOX)}")
        return names

    @property
    def path(self) -> Path | None:
        """The file that these were read from."""
        return self._path

    @property
    def consented(self) -> bool:
        """Whether the person named this file or agreed to it, as against its being merely found."""
        return self._consented

    def with_consent(self) -> "Settings":
        copy = self.model_copy()
        copy._consented = True
        return copy

    def model_named(self, name: str) -> ModelSettings:
        if name not in self.models:
            known = f"The models there are: {', '.join(self.models)}. " if self.models else ""
            raise InputError(
                f"{self.path or f'no {FILE_NAME} was found, so'}: there is no model `{name}`. {known}"
                f"Add [models.{name}] with `model` and `base_url`."
            )
        return self.models[name]


_SECTIONS: dict[str, type[BaseModel]] = {
    "tools": ToolSettings,
    "suspect": Tolerance,
    "vision": VisionTools,
    "timeouts": Timeouts,
    "models": ModelSettings,
    "judge": JudgeSettings,
    "review": ReviewSettings,
    "lessons": LessonSettings,
}


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and url.isprintable()
        )
    except ValueError:
        return False


def load_settings(near: Path, given: Path | None = None) -> Settings:
    """The settings in `given`, else the nearest ones at or above the file `near`, else the defaults."""
    found = (folder / FILE_NAME for folder in near.resolve().parents)
    path = given or next((path for path in found if path.is_file()), None)
    settings = _read(path) if path else Settings()
    return settings.with_consent() if given else settings


def with_current_judges(settings: Settings, near: Path) -> Settings:
    """The settings with the models and judges that their file has now. It may have been made since."""
    current = _read(settings.path) if settings.path else load_settings(near)
    copy = settings.model_copy(update={"models": current.models, "judge": current.judge})
    copy._path = current.path
    return copy


def _read(path: Path) -> Settings:
    try:
        text = read_text(path)
        settings = Settings.model_validate(tomllib.loads(text))
    except OSError as error:
        raise InputError(f"{path}: cannot read the settings: {reason(error)}.") from None
    except ValidationError as error:
        raise InputError(_complaint(path, text, error)) from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"{path}{f':{line[1]}' if line else ''}: not valid TOML: {error}.") from None
    settings._path = path
    add_key_variables(model.api_key_env for model in settings.models.values() if model.api_key_env)
    files = {"gold": settings.gold, "servers": settings.servers}
    return settings.model_copy(update={key: _beside(path, file) for key, file in files.items() if file})


def _beside(settings: Path, written: Path) -> Path:
    file = Path(str(written).replace("\\", "/"))
    return settings.parent / (file.expanduser() if file.parts[:1] == ("~",) else file)


def _section_of(keys: list[str]) -> type[BaseModel]:
    from inspector.core import rules

    if keys[-2:-1] in (["where"], ["arguments"]):
        return rules.ValueRule
    of_rules: dict[str, type[BaseModel]] = {"rules": rules.Rule, "prices": rules.Prices}
    if keys == ["rules", "ceiling"]:
        return rules.Ceilings
    return (_SECTIONS | of_rules).get(keys[0], Settings) if keys else Settings


def _complaint(path: Path, text: str, error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    first = min(error.errors(), key=lambda one: one["type"] == "missing")
    keys = [part for part in first["loc"] if isinstance(part, str)]
    spelling = re.compile(rf"^[\s\[\"']*(\w+\.)*{re.escape(keys[-1])}[\"']?\s*[=\].]")
    lines = list(enumerate(text.split("\n"), 1))
    table = next((n for n, content in lines if content.strip() == f"[{'.'.join(keys[:-1])}]"), 0)
    line = (
        table if first["type"] == "missing" else next((n for n, s in lines[table:] if spelling.match(s)), 0)
    )
    if keys[0] == "rules" and isinstance(number := (*first["loc"], "")[1], int):
        starts = [n for n, content in lines if content.replace(" ", "").startswith("[[rules]]")]
        line = starts[number] if number < len(starts) else line
    where = f"{path}:{line}" if line else str(path)
    name = ".".join(keys)
    if first["type"] == "extra_forbidden":
        valid = list(_section_of(keys[:-1]).model_fields)
        near = difflib.get_close_matches(keys[-1], valid, n=1)
        advice = f"Did you mean `{near[0]}`?" if near else f"The settings here are: {', '.join(valid)}."
        return f"{where}: `{name}` is not a setting. {advice}"
    if keys == ["version"]:
        return f"{where}: this release reads settings of version 1. Upgrade m3inspect."
    message = first["msg"].replace("Input should", "should").replace("valid tuple", "list")
    message = message.removeprefix("Value error, ").replace("Field required", "is required")
    return f"{where}: `{name}` {message}."
