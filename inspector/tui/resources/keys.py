"""The keys that fill the screen with the image or the resources."""

from inspector.facts.gestures import points_of
from inspector.tui.resources.pane import ResourcesView
from inspector.tui.resources.picture import PictureView
from inspector.tui.resources.presence import images_found
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind


class ResourceKeys(KeyGroup):
    """The keys for a task's images and files."""

    BINDINGS = (
        key_binding("i", "image", "image", "Fill the screen with the image", "image"),
        key_binding("w", "film", "film", "Watch the film: each call on the image that the model saw", "film"),
        palette_action(
            "resources", "resources", "Show the resources: each image, file and value, and who uses it"
        ),
    )

    def applies(self, action: str) -> bool:
        task, roots = self.state.task, self.state.workspace.roots
        if action == "film":
            return any(side.calls for side in task.sides.values()) and any(images_found(task, roots))
        return action != "image" or bool(images_found(task, roots))

    def action_film(self) -> None:
        from inspector.tui.resources.film import FilmView

        self.app.push_screen(FullScreenPane(FilmView(self.state.graphics)))

    def action_image(self) -> None:
        self.app.push_screen(FullScreenPane(PictureView(self.state.graphics)))

    def action_resources(self) -> None:
        self.app.push_screen(FullScreenPane(ResourcesView()))


class RegionKeys(KeyGroup):
    """The key that draws where a gold call's point may lie."""

    WHERE = ScreenKind.FULL_SCREEN
    BINDINGS = (
        key_binding(
            "R", "region", "region", "Draw a region in which the gold call's point may lie", "region"
        ),
    )

    def applies(self, action: str) -> bool:
        index, is_on_image = self.state.cursor.gold, bool(self.screen.query("PictureView"))
        is_free = is_on_image and not self.screen.query("RegionView")
        return is_free and index is not None and bool(points_of(self.state.task.sides["gold"], index))

    def action_region(self) -> None:
        from inspector.tui.resources.region import RegionView

        self.app.push_screen(FullScreenPane(RegionView(self.state.graphics, self.state.cursor.gold or 0)))
