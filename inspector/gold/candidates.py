"""Turns judged trajectories into gold candidates, and stores them."""

import hashlib
import os
from pathlib import Path
from typing import Any, NamedTuple

from inspector.core.demands import KEY
from inspector.core.errors import os_errors_as
from inspector.core.storage.disk import json_bytes, write_atomically
from inspector.core.storage.output_file import require_json_name
from inspector.core.trajectory import Key, Trajectory, file_name, label
from inspector.facts.claims import reported_failures
from inspector.facts.failures import has_failed
from inspector.formats.opening import open_run
from inspector.formats.run import Run
from inspector.gold import store
from inspector.gold.curation import FIELD, Curation, CurationChange, curated_steps, take_sound_changes
from inspector.gold.editor import require_native
from inspector.gold.edits.change import Record, RecordChange
from inspector.gold.history import SaveNote
from inspector.gold.json_style import parsed, restyled
from inspector.images.roots import Roots

_NO_REASON = "No reason was given."
_RAW_FIELDS = ("name", "arguments", "result", "is_error")


class CurationAdvice(NamedTuple):
    """What a judge said of a trajectory: which calls to drop and which steps to merge, each with a reason."""

    judge: str
    is_model: bool
    solved: bool
    reason: str
    drops: dict[str, str]
    merges: list[tuple[list[int], str]]


def candidate(run: Run, key: Key, raw: Trajectory, advice: CurationAdvice) -> Record:
    """The gold record for a judged trajectory. Failed calls are dropped, unless the reply reports them."""
    reported = reported_failures(raw)
    failed = (n for n, call in enumerate(raw.calls) if has_failed(call) and n not in reported)
    drops = {label(raw, n): "It failed." for n in failed}
    marked = {id(raw.calls[n]) for n in reported}
    drops |= {call.strip().lower(): why or _NO_REASON for call, why in advice.drops.items()}
    changes = [CurationChange(kind="drop", call=call, reason=why) for call, why in drops.items()]
    changes += [
        CurationChange(kind="merge", steps=sorted(steps), reason=why or _NO_REASON)
        for steps, why in advice.merges
    ]
    curation = Curation(
        label="model-labelled" if advice.is_model else "rules-labelled",
        judge=advice.judge,
        source=f"{run.name} {key}",
        solved=advice.solved,
        reason=advice.reason,
        changes=take_sound_changes(raw, changes),
        raw_steps=[
            {
                "calls": [
                    {name: value for name in _RAW_FIELDS if (value := getattr(call, name)) is not None}
                    | {"arguments": call.arguments or {}}
                    | ({KEY: {"may_fail": True}} if id(call) in marked else {})
                    for call in step.calls
                ]
            }
            for step in raw.steps
        ],
    )
    fields: dict[str, Any] = {
        "id": key.id,
        "image": raw.images[0] if len(raw.images) == 1 else list(raw.images),
    }
    fields |= {"type": raw.type, "question": raw.question, "prompt": run.record(key).get("prompt")}
    return {name: value for name, value in fields.items() if value} | {
        "steps": curated_steps(curation),
        "final_reply": raw.final_reply,
        FIELD: curation.as_json(),
    }


def existing_ids(path: Path) -> set[str]:
    """The ids in the file that candidates are to be added to. Raises InputError if it cannot take them."""
    if not path.exists():
        require_json_name(path)
        return set()
    require_native(gold := open_run(path, strict=True))
    return set(gold.ids)


def add_candidates(records: list[Record], path: Path, roots: Roots, who: str) -> None:
    """Adds the records to the file, and copies the images that it could not reach to its folder."""
    texts = {Key(one["id"]): with_images_in_reach(json_bytes(one), path, roots) for one in records}
    if changes := [RecordChange(key, (), (text,)) for key, text in texts.items()]:
        store.save(path, changes, SaveNote(who, "curate", [f"add {len(records)} candidates"]))


def with_images_in_reach(text: bytes, gold: Path, roots: Roots) -> bytes:
    """A record for this gold, with the images that the gold could not reach copied to its folder."""
    record, own = parsed(text), Roots([gold])
    for field in ("image", "images"):
        if isinstance(image := record.get(field), str):
            record[field] = _within_reach(image, gold.parent, roots, own)
        elif image:
            record[field] = [_within_reach(one, gold.parent, roots, own) for one in image]
    return restyled(text, record)


def _within_reach(reference: str, folder: Path, roots: Roots, own: Roots) -> str:
    """The reference under which the gold finds this image, and not another one of the same name."""
    if not (source := roots.find(reference[:4096])):
        return reference
    with os_errors_as(f"{folder}: cannot copy {source.name} here"):
        image = source.read_bytes()
        if found := own.find(reference[:4096]):
            if found.read_bytes() == image:
                return reference
            reference = f"images/{hashlib.sha256(image).hexdigest()[:12]}/{file_name(reference)}"
    copy = folder / reference if found else folder / "images" / file_name(reference)
    if not os.path.lexists(copy):
        write_atomically(copy, [image])
    return reference
