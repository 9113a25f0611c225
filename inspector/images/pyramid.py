"""An image at several sizes, so that any part of it can be drawn quickly at any scale."""

from PIL import Image

from inspector.images.viewport import Size, Viewport

_SMALLEST_SIDE = 256


class ImagePyramid:
    """An RGB image and its repeated halves. `size` is what coordinates refer to, if not the image's own."""

    def __init__(self, image: Image.Image, size: Size | None = None) -> None:
        self.size = size or image.size
        self._levels = [image]
        while max(self._levels[-1].size) > _SMALLEST_SIDE:
            self._levels.append(self._levels[-1].reduce(2))

    def colour_at(self, pixel: tuple[int, int]) -> str:
        """As `#rrggbb`."""
        image = self._levels[0]
        x, y = (pixel[n] * image.size[n] // self.size[n] for n in (0, 1))
        return f"#{image.crop((x, y, x + 1, y + 1)).tobytes().hex()}"

    def view(self, viewport: Viewport, samples: int = 1) -> Image.Image:
        """What is in view, with `samples` squared values a dot. At a whole scale, pixels stay exact."""
        size = viewport.size[0] * samples, viewport.size[1] * samples
        is_exact = viewport.scale == int(viewport.scale)
        wanted = viewport.scale * samples * self.size[0]
        level = next((one for one in reversed(self._levels) if one.width >= wanted), self._levels[0])
        left, top, right, bottom = (
            min(value * level.size[n % 2] / self.size[n % 2], level.size[n % 2])
            for n, value in enumerate(viewport.visible)
        )
        method = Image.Resampling.NEAREST if is_exact else Image.Resampling.HAMMING
        return level.resize(size, method, (left, top, right, bottom))
