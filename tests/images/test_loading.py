import pytest
from PIL import Image

from inspector.images.loading import load_picture
from inspector.images.pictures import Picture
from inspector.images.roots import Roots


@pytest.mark.parametrize(
    ("mode", "value", "name", "shown"),
    [
        ("I;16", 0x8000, "depth.png", (128, 128, 128)),
        ("I;16B", 0x4000, "scan.tiff", (64, 64, 64)),
        ("CMYK", (0, 255, 255, 0), "print.tiff", (255, 0, 0)),
        ("LA", (0, 0), "clear.png", (255, 255, 255)),
    ],
)
def test_an_image_of_any_mode_keeps_its_colours(tmp_path, mode, value, name, shown):
    Image.new(mode, (4, 4), value).save(tmp_path / name)
    assert load_picture(Picture("", name), Roots([tmp_path / "run.jsonl"])).image.getpixel((1, 1)) == shown
