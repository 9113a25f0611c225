"""Finds and reads m3inspect.toml."""

import difflib
import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from inspector.core.demands import PriceTable, Rules, ToolSettings
from inspector.core.errors import InputError, reason
from inspector.core.frozen_model import Check, FieldError, FrozenModel, Share, finite, written_fields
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


def _no_own_fields(body: dict[str, Any]) -> dict[str, Any]:
    from pydantic import JsonValue, TypeAdapter

    TypeAdapter(dict[str, JsonValue]).validate_python(body)
    if taken := body.keys() & {"model", "messages", "input", "tools", "stream"}:
        raise ValueError(f"cannot set `{min(taken)}`, which m3inspect sets")
    if limit := body.keys() & {"max_tokens", "max_completion_tokens", "max_output_tokens"}:
        raise ValueError(f"cannot set `{min(limit)}`. Use the setting `max_tokens`")
    return body


def _web_address(url: str) -> str:
    if not is_web_address(url):
        raise ValueError("should be an address such as http://127.0.0.1:8000/v1")
    if urlsplit(url).username or urlsplit(url).query:
        raise ValueError("should hold no password or query. Name the key's variable in `api_key_env`")
    return url


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("should be the name of an environment variable, not the key itself")
    return name


def _variables(names: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in names):
        raise ValueError('should list names of environment variables, such as ["TMDB_API_KEY"]')
    return names


def _dotted(keys: Any) -> Any:
    """TOML reads `task.next = "x"` as a table within a table."""
    is_table = keys and isinstance(keys, dict)
    return {".".join(map(str, path)): key for path, key in leaves(keys)} if is_table else keys


def _bundled(names: Any) -> Any:
    if isinstance(names, bool):
        return TOOLBOX if names else ()
    if not isinstance(names, list | tuple) or any(name not in TOOLBOX for name in names):
        raise ValueError(f"should be true, or a list from: {', '.join(TOOLBOX)}")
    return names


_Text = Annotated[str, Check(min_length=1)]
_Count = Annotated[int, Check(ge=1)]
_Amount = Annotated[float, Check(ge=0)]
_Seconds = Annotated[float, Check(finite, gt=0)]


class _Section(FrozenModel, frozen=True, forbid_unknown_fields=True):
    pass


class Tolerance(_Section, frozen=True):
    """The `[suspect]` table: differences that are shown, but do not make a pair suspect. None is unset."""

    box_overlap: Share | None = None
    place_km: _Amount | None = None
    minor_numbers: tuple[str, ...] | None = None


class VisionTools(_Section, frozen=True):
    """The `[vision]` table: patterns for the tools of the vision metrics. The defaults are M³-Bench's."""

    perception: tuple[str, ...] = (
        *("ocr/perform_ocr", "pyzbar-mcp/scan_barcode", "imagesorcery-mcp/*"),
        *("dinox-mcp/detect-all-objects", "dinox-mcp/detect-objects-by-text"),
    )
    grounding: tuple[str, ...] = (
        *("amazon/search_products", "google-maps/places_text_search", "wiki/search"),
        *("car-price/*", "food_nutrition_mcp/*"),
    )


class ModelSettings(_Section, frozen=True):
    """A model behind an OpenAI-compatible endpoint."""

    model: _Text
    base_url: Annotated[str, Check(_web_address)]
    api_key_env: Annotated[str, Check(_variable)] | None = None
    api: Literal["auto", "chat", "responses"] = "auto"
    vision: bool = True
    max_images: _Count = 8
    max_tokens: _Count | None = None
    context_tokens: _Count | None = None
    temperature: _Amount | None = None
    reasoning_effort: _Text | None = None
    extra_body: Annotated[dict[str, Any], Check(_no_own_fields)] = {}
    timeout: _Seconds = 900
    retries: Annotated[int, Check(ge=0)] = 2
    concurrency: _Count = 4
    tools: Literal["auto", "native", "prompted"] = "auto"
    max_tools: _Count = 128

    @property
    def reply_tokens(self) -> int:
        """The most tokens that a reply may take."""
        return self.max_tokens or min(DEFAULT_REPLY_TOKENS, self.context_tokens or DEFAULT_REPLY_TOKENS)


class Timeouts(_Section, frozen=True):
    """The `[timeouts]` table: how many seconds to wait for an MCP server."""

    start: _Seconds = 60
    call: _Seconds = 60


class MCPMarkSettings(_Section, frozen=True):
    """The `[mcpmark]` table: the services whose tasks a clone's own state managers set up."""

    services: tuple[str, ...] = ("github", "notion", "playwright_webarena", "supabase", "insforge")
    python: Path | None = None
    timeout: _Seconds = 3600


class LessonSettings(_Section, frozen=True):
    """The memory, and how lessons are taken from it. `memory` is relative to the settings file."""

    memory: Path | None = None
    model: str | None = None
    encoder: str | None = None
    streams: tuple[Literal["visual", "logical"], ...] = ("visual", "logical")
    top: _Count = 3
    min_similarity: Share = 0.7
    look_alike: Share = 0.8
    merge_similarity: Share = 0.7
    attention: bool = True
    own: bool = False


class JudgeSettings(_Section, frozen=True):
    """The `[judge]` table: the models that judge, and rubric files relative to the settings."""

    models: tuple[str, ...] = ()
    rubric: Path | None = None
    grounding_rubric: Path | None = None


class ReviewSettings(_Section, frozen=True):
    """The `[review]` table: the categories from which an annotator chooses why to flag or reject."""

    reasons: tuple[_Text, ...] = (
        *("wrong argument", "wrong tool", "missing call", "needless call", "wrong order", "wrong reply"),
        *("bad question or image", "other"),
    )


class Settings(_Section, frozen=True):
    """The contents of the settings file, with `gold` and `servers` resolved against the file's folder."""

    version: Annotated[int, Check(ge=1, le=1)] = 1
    gold: Path | None = None
    ignore_arguments: tuple[str, ...] = ()
    aliases: dict[str, str] = {}
    pair_by: Literal["id", "question", "order"] | None = None
    coordinates: Coordinates | None = None
    suspect: Tolerance = Tolerance()
    vision: VisionTools = VisionTools()
    tools: dict[str, ToolSettings] = {}
    rules: Rules = ()
    prices: PriceTable = None
    servers: Path | None = None
    pass_env: Annotated[tuple[str, ...], Check(_variables)] = ()
    toolbox: Annotated[tuple[str, ...], Check(before=_bundled)] = ()
    timeouts: Timeouts = Timeouts()
    mcpmark: MCPMarkSettings = MCPMarkSettings()
    lessons: LessonSettings = LessonSettings()
    models: dict[str, ModelSettings] = {}
    keys: Annotated[dict[str, str], Check(before=_dotted)] = {}
    judge: JudgeSettings = JudgeSettings()
    review: ReviewSettings = ReviewSettings()
    path: Path | None = None
    """The file that these were read from."""
    consented: bool = False
    """Whether the person named this file or agreed to it, as against its being merely found."""

    # So that no file can vouch for itself.
    unwritten = ("path", "consented")

    @property
    def memory_folder(self) -> Path:
        """Where the lessons are kept."""
        return (self.path.parent if self.path else Path()) / (self.lessons.memory or "m3inspect.lessons")

    def with_consent(self) -> "Settings":
        return self.replace(consented=True)

    def model_named(self, name: str) -> ModelSettings:
        if name not in self.models:
            known = f"The models there are: {', '.join(self.models)}. " if self.models else ""
            raise InputError(
                f"{self.path or f'no {FILE_NAME} was found, so'}: there is no model `{name}`. {known}"
                f"Add [models.{name}] with `model` and `base_url`."
            )
        return self.models[name]


_SECTIONS: dict[str, type[FrozenModel]] = {
    "tools": ToolSettings,
    "suspect": Tolerance,
    "vision": VisionTools,
    "timeouts": Timeouts,
    "mcpmark": MCPMarkSettings,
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
    return settings.replace(models=current.models, judge=current.judge, path=current.path)


def _read(path: Path) -> Settings:
    import tomllib

    try:
        text = read_text(path)
        settings = Settings.read(tomllib.loads(text))
    except OSError as error:
        raise InputError(f"{path}: cannot read the settings: {reason(error)}.") from None
    except FieldError as error:
        raise InputError(_complaint(path, text, error)) from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"{path}{f':{line[1]}' if line else ''}: not valid TOML: {error}.") from None
    add_key_variables(model.api_key_env for model in settings.models.values() if model.api_key_env)
    if python := settings.mcpmark.python:
        settings = settings.replace(mcpmark=settings.mcpmark.replace(python=_beside(path, python)))
    files = {"gold": settings.gold, "servers": settings.servers}
    return settings.replace(path=path, **{key: _beside(path, file) for key, file in files.items() if file})


def _beside(settings: Path, written: Path) -> Path:
    file = Path(str(written).replace("\\", "/"))
    return settings.parent / (file.expanduser() if file.parts[:1] == ("~",) else file)


def _names_in(keys: list[str]) -> list[str]:
    """The settings of the table that has these keys."""
    from inspector.core import rules

    if keys[-2:-1] in (["where"], ["arguments"]):
        return [*rules.ValueRule.model_fields]
    if keys == ["rules", "ceiling"]:
        return [*rules.Ceilings.model_fields]
    if keys[:1] in (["rules"], ["prices"]):
        return [*(rules.Rule if keys[0] == "rules" else rules.Prices).model_fields]
    return [*written_fields(_SECTIONS.get(keys[0], Settings) if keys else Settings)]


def _complaint(path: Path, text: str, error: FieldError) -> str:
    keys = [part for part in error.path if isinstance(part, str)]
    spelling = re.compile(rf"^[\s\[\"']*(\w+\.)*{re.escape(keys[-1])}[\"']?\s*[=\].]")
    lines = list(enumerate(text.split("\n"), 1))
    table = next((n for n, content in lines if content.strip() == f"[{'.'.join(keys[:-1])}]"), 0)
    line = table if error.kind == "missing" else next((n for n, s in lines[table:] if spelling.match(s)), 0)
    if keys[0] == "rules" and isinstance(number := (*error.path, "")[1], int):
        starts = [n for n, content in lines if content.replace(" ", "").startswith("[[rules]]")]
        line = starts[number] if number < len(starts) else line
    where = f"{path}:{line}" if line else str(path)
    name = ".".join(keys)
    if error.kind == "extra_forbidden":
        valid = _names_in(keys[:-1])
        near = difflib.get_close_matches(keys[-1], valid, n=1)
        advice = f"Did you mean `{near[0]}`?" if near else f"The settings here are: {', '.join(valid)}."
        return f"{where}: `{name}` is not a setting. {advice}"
    if keys == ["version"]:
        return f"{where}: this release reads settings of version 1. Upgrade m3inspect."
    message = error.message.replace("Input should", "should").replace("valid tuple", "list")
    message = message.removeprefix("Value error, ").replace("Field required", "is required")
    return f"{where}: `{name}` {message}."
