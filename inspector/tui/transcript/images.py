"""The images inside a transcript, as small pictures under their entries."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.widget import Widget

from inspector.attempt.transcript.transcript import Transcript
from inspector.core.text.palette import DARK, Palette
from inspector.core.text.safe_text import one_line
from inspector.images.gallery import Gallery
from inspector.images.loading import LoadedImage, load_picture
from inspector.images.pictures import Picture
from inspector.tui.background import in_thread, start_job
from inspector.tui.transcript.page import Line

_LONGEST_SIDE = 320
_LONGEST_PATH = 40
_MOST_KEPT = 200


class InlineImages:
    """The lines for each entry's images. An image is decoded in the background, once it comes into view.

    Its lines are reserved until then, so that the text below does not jump. `changed` asks for a repaint.
    """

    def __init__(self, owner: Widget, gallery: Gallery, changed: Callable[[], object]) -> None:
        self._owner, self._gallery, self._changed = owner, gallery, changed
        self.pictures: dict[int, list[Picture]] = {}
        """By the number of their entry."""
        self._cells, self._palette = (1, 1), DARK
        self._loaded: dict[Picture, LoadedImage] = {}
        self._lines: dict[int, list[Line]] = {}
        self._wanted: list[Picture] = []

    def find(self, transcript: Transcript) -> None:
        """Slow for a huge result."""
        self.pictures = transcript.pictures(self._gallery.pictures)

    def resize(self, cells: tuple[int, int], palette: Palette) -> None:
        """Sets the most columns and lines for one image."""
        if (cells, palette) != (self._cells, self._palette):
            self._cells, self._palette, self._lines = cells, palette, {}

    def lines(self, number: int) -> Sequence[Line]:
        if number not in self.pictures:
            return ()
        if number not in self._lines:
            self._lines[number] = [line for one in self.pictures[number] for line in self._lines_of(one)]
        return self._lines[number]

    def load(self, numbers: Sequence[int]) -> None:
        """Starts to decode the images of these entries, and drops what was wanted before."""
        wanted = [one for n in numbers for one in self.pictures.get(n, ()) if one not in self._loaded]
        if wanted and wanted != self._wanted:
            self._wanted = wanted
            start_job(self._owner, "images", self._load, wanted)

    async def _load(self, pictures: list[Picture]) -> None:
        roots = self._gallery.roots
        loaded = {one: await in_thread(load_picture, one, roots, _LONGEST_SIDE) for one in pictures}
        if len(self._loaded) > _MOST_KEPT:
            self._loaded = dict(list(self._loaded.items())[_MOST_KEPT // 2 :])
        self._loaded, self._lines, self._wanted = self._loaded | loaded, {}, []
        self._changed()

    def _lines_of(self, picture: Picture) -> list[Line]:
        if picture not in self._loaded and not self._gallery.exists(picture):
            self._loaded[picture] = load_picture(picture, self._gallery.roots)
        if (loaded := self._loaded.get(picture)) is None:
            return [Text()] * self._cells[1]
        if loaded.image is None:
            # A long path loses its start, so that the file's name and the problem stay in view.
            name = picture.reference or "image"
            name = one_line(name if len(name) <= _LONGEST_PATH else f"…{name[1 - _LONGEST_PATH :]}")
            return [Text(f"‹{name}: {one_line(loaded.problem)}›", f"italic {self._palette.muted}")]
        from inspector.tui.resources.block_image import thumbnail_lines

        # An icon is not enlarged.
        room = min(self._cells[0], loaded.image.width), min(self._cells[1], -(-loaded.image.height // 2))
        return [*thumbnail_lines(self._owner.app, loaded.image, room)]
