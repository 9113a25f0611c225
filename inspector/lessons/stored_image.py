"""The memory's own small copy of a task's image, so that it outlives the run and can travel."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from inspector.images.loading import LoadedImage, load_picture
from inspector.images.pictures import task_picture
from inspector.images.roots import Roots

_LONGEST_SIDE = 448


@dataclass(frozen=True, eq=False)
class StoredImage:
    """A small copy of a task's image, as the memory keeps it."""

    image: Image.Image

    @classmethod
    def of(cls, image: Image.Image) -> "StoredImage":
        small = image.convert("RGB")
        small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        return cls(small)

    @classmethod
    def read(cls, png: bytes) -> "StoredImage | None":
        try:
            with Image.open(io.BytesIO(png), formats=["PNG"]) as opened:
                return cls(opened.convert("RGB")) if max(opened.size) <= _LONGEST_SIDE else None
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.image.size}".encode() + self.image.tobytes()).hexdigest()[:24]

    @cached_property
    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.image.save(buffer, "PNG")
        return buffer.getvalue()


def first_image(references: tuple[str, ...], roots: Roots) -> LoadedImage:
    """The image that a task's lessons are about."""
    if not references:
        return LoadedImage(problem="the task has no image")
    picture = task_picture(references[0])
    loaded = load_picture(picture, roots)
    name = "the task's image" if picture.reference is None else picture.reference[:200]
    return loaded if loaded.image else LoadedImage(problem=f"{name}: {loaded.problem}")
