"""Reads an image back from the cells that the app has painted."""

from PIL import Image

from inspector.tui.resources.block_image import BlockImage


def pixels_on_screen(app, number=0):
    """Two pixels a cell. A cell with a finer character than a half block counts as one."""
    region = [one.region for one in app.app.screen.query(BlockImage) if one.region][number]
    image = Image.new("RGB", (region.width, 2 * region.height))
    for y, strip in enumerate(app.app.screen._compositor.render_strips()[region.y : region.bottom]):
        styles = [segment.style for segment in strip for _ in range(segment.cell_length)]
        for x, style in enumerate(styles[region.x : region.right]):
            image.putpixel((x, 2 * y), (style.color or style.bgcolor).get_truecolor())
            image.putpixel((x, 2 * y + 1), style.bgcolor.get_truecolor())
    return image
