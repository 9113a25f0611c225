"""The keys that fill the screen with the image or the resources."""

from functools import lru_cache
from typing import ClassVar

from textual.binding import Binding

from inspector.attempt.open_task import OpenTask
from inspector.core.text.embedded_images import embedded_images
from inspector.images.gallery import gallery_of
from inspector.images.roots import Roots
from inspector.tui.resources.pane import ResourcesView
from inspector.tui.resources.picture import PictureView
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.key_group import KeyGroup

# Looking for images in longer results would hold up a key.
_MOST_SEARCHED = 2_000_000
_MOST_CALLS = 500
_PEEKED = 5_000


@lru_cache(maxsize=3)
def images_found(task: OpenTask, roots: Roots) -> list[bool]:
    """For each image that the task names, whether it is there. A very long attempt gets one guess."""
    results = [call.result or "" for side in task.sides.values() for call in side.calls]
    if sum(map(len, results)) > _MOST_SEARCHED or len(results) > _MOST_CALLS:
        named = (image for side in task.sides.values() for image in side.images)
        return [any(named) or any(any(embedded_images(result[:_PEEKED])) for result in results)]
    gallery = gallery_of(task.sides, roots)
    return list(map(gallery.exists, gallery.pictures))


class ResourceKeys(KeyGroup):
    """The keys for a task's images and files."""

    BINDINGS: ClassVar[list[Binding]] = [
        key_binding("i", "image", "image", "Fill the screen with the image", "image"),
        palette_action(
            "resources", "resources", "Show the resources: each image, file and value, and who uses it"
        ),
    ]

    def applies(self, action: str) -> bool:
        return action != "image" or bool(images_found(self.state.task, self.state.workspace.roots))

    def action_image(self) -> None:
        self.app.push_screen(FullScreenPane(PictureView(self.state.graphics)))

    def action_resources(self) -> None:
        self.app.push_screen(FullScreenPane(ResourcesView()))
