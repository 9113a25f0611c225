"""Consent to what settings that were merely found would do. It holds until those settings change."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.core.storage.disk import state_folder
from inspector.core.storage.record_log import RecordLog
from inspector.core.text.safe_text import one_line

_VERSION = 1


def unconfirmed(
    settings: Settings, models: Iterable[str], others: Sequence[tuple[object, str]] = ()
) -> dict[str, str]:
    """As `lacking_consent`, for the models' endpoints and for other entries of the settings."""
    if settings.consented or settings.path is None:
        return {}
    entries = list(others)
    for model in map(settings.model_named, models):
        key = f"the key in ${model.api_key_env}" if model.api_key_env else "no key"
        entries.append(([model.base_url, model.api_key_env], f"send tasks to {model.base_url} with {key}"))
    return lacking_consent(entries)


def lacking_consent(entries: Sequence[tuple[object, str]]) -> dict[str, str]:
    """The descriptions of the entries without consent, by digest. An entry is JSON and a description."""
    if not entries:
        return {}
    known = set(_log().read(lambda line: str(line.get("sha256")), []))
    digests = {
        hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest(): one_line(line, len(line))
        for content, line in entries
    }
    return {digest: line for digest, line in digests.items() if digest not in known}


def store_consent(digests: Collection[str]) -> None:
    if digests:
        _log().append(*({"sha256": digest} for digest in digests))


def refuse_without_consent(settings: Settings, lacking: Mapping[str, str]) -> None:
    if listed := "".join(f"\n  {line}" for line in lacking.values()):
        raise InputError(
            f"{settings.path} was found, not named, and would:{listed}\n"
            "If you trust it, pass --yes or name it with --config."
        )


def _log() -> RecordLog:
    return RecordLog(state_folder() / "trusted.jsonl", _VERSION)
