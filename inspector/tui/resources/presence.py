"""Whether a task has images, told without decoding one."""

from functools import lru_cache

from inspector.attempt.open_task import OpenTask
from inspector.core.text.embedded_images import embedded_images
from inspector.images.gallery import gallery_of
from inspector.images.roots import Roots

# Looking for images in longer results would hold up a key.
_MOST_SEARCHED = 2_000_000
_MOST_CALLS = 500
_PEEKED = 5_000


@lru_cache(maxsize=3)
def images_found(task: OpenTask, roots: Roots) -> list[bool]:
    """For each image that the task names, whether it is there. A very long attempt gets one guess."""
    results = [call.result or "" for side in task.sides.values() for call in side.calls]
    if sum(map(len, results)) > _MOST_SEARCHED or len(results) > _MOST_CALLS:
        named = (side.images or any(turn.images for turn in side.turns) for side in task.sides.values())
        return [any(named) or any(any(embedded_images(result[:_PEEKED])) for result in results)]
    gallery = gallery_of(task.sides, roots)
    return list(map(gallery.exists, gallery.pictures))
