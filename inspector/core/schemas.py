"""The saved schemas of tools, which check and complete arguments with no server running."""

import difflib
import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError, reason
from inspector.core.jsontext import pointer
from inspector.core.storage.disk import json_bytes, read_text, write_atomically
from inspector.core.trajectory import ToolSchema

FILE_NAME = "m3inspect.tools.json"
_VERSION = 1
_MISSPELT = 0.85

Schemas = Mapping[str, ToolSchema]


def find_schemas(near: Path) -> Schemas:
    """The nearest saved schemas at or above the file, by `server/tool`."""
    return _read(path) if (path := schemas_file(near)) else {}


def schemas_file(near: Path) -> Path | None:
    found = (folder / FILE_NAME for folder in near.resolve().parents)
    return next((path for path in found if path.is_file()), None)


def schema_of_tool(server: str, tool: Mapping[str, Any]) -> ToolSchema:
    """Reads a tool as MCP lists it."""
    return ToolSchema(
        name=f"{server}/{tool['name']}" if server else tool["name"],
        description=tool.get("description") or "",
        input_schema=tool.get("inputSchema") or {},
        read_only=bool((tool.get("annotations") or {}).get("readOnlyHint")),
    )


def is_for_model(tool: Mapping[str, Any]) -> bool:
    """False for a listed tool that only its server's app may call (`_meta.ui.visibility`)."""
    match tool:
        case {"_meta": {"ui": {"visibility": list(callers)}}}:
            return "model" in callers
    return True


def save_schemas(folder: Path, tools: Iterable[ToolSchema]) -> Path:
    """Replaces what is saved for these tools' servers, and keeps the other servers."""
    path, fresh = folder / FILE_NAME, {tool.name: tool for tool in tools}
    before = _read(path) if path.is_file() else {}
    servers = {server_of(name) for name in fresh}
    merged = {name: tool for name, tool in before.items() if server_of(name) not in servers} | fresh
    if merged != before:
        content = {"version": _VERSION, "tools": [merged[name].as_json() for name in sorted(merged)]}
        write_atomically(path, [json_bytes(content, indent=1), b"\n"])
    return path


def server_of(tool: str) -> str:
    return tool.partition("/")[0] if "/" in tool else ""


def schema_of(name: str, schemas: Schemas) -> ToolSchema | None:
    """A log may name a tool without its server, or as `mcp__server__tool`. A bare name must be unique."""
    if not schemas or name in schemas or "/" in name:
        return schemas.get(name)
    spelt = name.removeprefix("mcp__").replace("__", "/", 1)
    found = [tool for known, tool in schemas.items() if known == spelt or known.partition("/")[2] == name]
    return found[0] if len(found) == 1 else None


def nearest_tool(name: str, schemas: Schemas) -> str | None:
    """The tool of which this seems a misspelling, or the name without its server."""
    whole = [known for known in schemas if known.partition("/")[2] == name]
    return next(iter(whole or difflib.get_close_matches(name, schemas, n=1, cutoff=_MISSPELT)), None)


def applicable_schemas(schemas: Schemas, tools: Collection[str]) -> Schemas:
    """The schemas if they describe any of the tools, else none: two servers can share a name."""
    servers = {server_of(name) for name in schemas}
    doubtful = (name for name in tools if server_of(name) in servers)
    fits = any(schema_of(name, schemas) for name in tools)
    fits = fits or any(nearest_tool(name, schemas) for name in doubtful)
    return schemas if fits else {}


def schema_violation(tool: ToolSchema, arguments: Any) -> str | None:
    """Why the arguments do not fit the schema. A schema that is itself broken accepts everything."""
    from jsonschema import Draft202012Validator, validators
    from jsonschema.exceptions import best_match
    from referencing import Registry

    try:
        kind = validators.validator_for(tool.input_schema, Draft202012Validator)
        # With an empty registry, a `$ref` to a URL is never fetched.
        error = best_match(kind(tool.input_schema, registry=Registry()).iter_errors(arguments))
    except Exception:  # A broken schema can fail in any way.
        return None
    if error is None:
        return None
    return f"{pointer(tuple(error.absolute_path))}: {error.message[:300]}".removeprefix(": ")


def _read(path: Path) -> dict[str, ToolSchema]:
    try:
        content = json.loads(read_text(path))
        if content["version"] > _VERSION:
            raise InputError(f"{path}: a newer m3inspect wrote this file. Upgrade to read it.")
        return {tool.name: tool for tool in map(ToolSchema.read, content["tools"])}
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"{path}: the saved tool schemas cannot be read ({reason(error)}). Delete the file."
        ) from None
