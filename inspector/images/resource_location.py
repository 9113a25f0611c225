"""Finds where a resource's content is: in a result or in a file."""

import re
from dataclasses import dataclass
from pathlib import Path

from inspector.core.text.credentials import redacted
from inspector.core.text.embedded_images import embedded_images
from inspector.core.trajectory import label
from inspector.facts.images_seen import in_work_folder
from inspector.facts.resource_graph import Resource, ResourceGraph
from inspector.images.roots import Roots

_PLAIN_DATA = re.compile(r".*\.(txt|md|csv|tsv|jsonl?|xml|ya?ml|html?|svg)", re.IGNORECASE)
_PREVIEW_BYTES = 4_000


@dataclass(frozen=True)
class ResourceLocation:
    """Where a resource's content is: a file or an image inside a result. `how` says so in words."""

    how: str
    path: Path | None = None
    base64: str | None = None
    missing: bool = False
    tried: tuple[Path, ...] = ()


def locate(graph: ResourceGraph, resource: Resource, roots: Roots) -> ResourceLocation:
    trajectory, producer = graph.trajectory, resource.producer
    maker = "" if producer is None else f"call {label(trajectory, producer)}"
    if not resource.is_file:
        return ResourceLocation(
            f"found in the result of {maker}" if resource.kind == "value" else f"made by {maker}"
        )
    if producer is not None and resource.kind == "image":
        # A result holds the image as it was then; the file may have been written again since.
        images = [r for r in graph.resources if r.producer == producer and r.kind == "image"]
        result = trajectory.calls[producer].result or ""
        if len(held := list(embedded_images(result))) == len(images):
            return ResourceLocation(
                f"held in the result of {maker}", base64=held[images.index(resource)].base64(result)
            )
    is_input = resource.reference in trajectory.images
    reference = resource.reference if is_input else in_work_folder(trajectory, resource.reference)
    found = roots.resolve(reference)
    if found.path is None:
        return ResourceLocation(
            f"missing{f': {found.refusal}' if found.refusal else ''}", missing=True, tried=found.tried
        )
    if not any(found.path == (root / reference).resolve() for root in roots.folders):
        return ResourceLocation(f"found by its name alone, in {found.path.parent.name}/", found.path)
    return ResourceLocation(
        "found by its path" if reference == resource.reference else "found in the work folder", found.path
    )


def text_preview(path: Path) -> str | None:
    """The start of a plain data file; None for any other."""
    if not _PLAIN_DATA.fullmatch(path.name):
        return None
    try:
        with path.open("rb") as file:
            data = file.read(_PREVIEW_BYTES + 1)
    except OSError:
        return None
    return str(redacted(data.decode("utf-8", "replace"))) + "…" * (len(data) > _PREVIEW_BYTES)
