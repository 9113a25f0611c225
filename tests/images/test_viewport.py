import random

import pytest
from PIL import Image

from inspector.images.shown_picture import ImagePyramid
from inspector.images.viewport import Viewport

WHOLE = Viewport.whole((0, 0, 640, 400), (200, 96), 8)


def test_zooming_in_and_out_again_passes_the_same_scales_and_stops_at_both_ends():
    views = [WHOLE]
    for steps in [1] * 12 + [-1] * 12:
        views.append(views[-1].zoomed(steps, views[-1].centre))
    scales = [view.scale for view in views]
    assert scales[:11] == [0.24, 0.375, 0.5, 0.75, 1, 2, 3, 4, 6, 8, 8]
    assert scales[12:22] == scales[9::-1] and views[-1] == WHOLE
    assert views[9].centre == pytest.approx((320, 200), abs=1.5)


def test_the_point_that_is_zoomed_around_stays_under_the_pointer():
    before = WHOLE.at_scale(1, (320, 200))
    after = before.zoomed(1, (250, 180))
    assert after.dot_at((250, 180)) == before.dot_at((250, 180))


def test_a_box_is_framed_whole_and_as_large_as_whole_pixels_allow():
    view = WHOLE.framing((258, 364, 374, 380))
    assert (view.scale, view.centre) == (1, (316, 352))
    assert WHOLE.framing((10, 10, 30, 20)).scale == 8
    assert WHOLE.framing((-1e5, -1e5, 1e5, 1e5)) == WHOLE


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (5000, 3), (641, 399)])
def test_no_walk_leaves_the_image(size):
    chance, pixels = random.Random(1), ImagePyramid(Image.new("RGB", size, "red"))
    view = Viewport.whole((0, 0, *size), (79, 42), 8)
    for _ in range(200):
        point = chance.uniform(-900, 9000), chance.uniform(-900, 9000)
        view = chance.choice(
            [
                view.zoomed(chance.choice([1, 1, -1]), point),
                view.panned((chance.uniform(-99, 99), chance.uniform(-99, 99))),
                view.framing((*point, point[0] + 9, point[1] + 9)),
                view.resized((chance.randint(1, 90), chance.randint(1, 50))),
            ]
        )
        assert pixels.view(view, 4).getcolors() == [(16 * view.size[0] * view.size[1], (255, 0, 0))]
        assert pixels.colour_at(view.nearest_pixel(point)) == "#ff0000"
