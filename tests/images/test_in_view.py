from PIL import Image

from inspector.facts.images_seen import ImagesSeen
from inspector.formats.native.m3bench import to_trajectory
from inspector.images.loading import load_picture
from inspector.images.pictures import TaskPictures
from inspector.workspace.workspace import Workspace
from tests.images.screens import attempt, click, look, screenshot
from tests.support import call, record, write


def references(images):
    return [image and image.reference for image in images]


def test_a_call_sees_the_last_image_before_its_step():
    seen = ImagesSeen(
        to_trajectory(record([look("red")], [click(5, 5, "blue"), click(9, 9, "green")], [click(2, 2)]))
    )
    assert references(seen.in_view) == [None, screenshot("red"), screenshot("red"), screenshot("green")]


def test_a_call_sees_the_image_that_it_names():
    steps = (
        [call("crop", "Saved.", image="a.png", output="b.png")],
        [call("ocr", image="a.png")],
        [call("ocr")],
    )
    assert references(ImagesSeen(to_trajectory(record(*steps))).in_view) == ["a.png", "a.png", "b.png"]


def test_the_screen_after_a_call_is_the_last_before_the_next_action():
    seen = ImagesSeen(
        to_trajectory(attempt(click(5, 5, "grey"), look("blue"), click(9, 9), click(2, 2, "red")))
    )
    assert references(map(seen.after, range(4))) == [*[screenshot("blue")] * 2, None, screenshot("red")]


def test_each_side_finds_its_own_screenshot_of_one_name(tmp_path):
    turns = [{"after_step": 0, "role": "user", "text": "Screenshot", "images": ["1.png"]}]
    for folder, colour in (("a", "red"), ("b", "blue")):
        (tmp_path / folder).mkdir()
        Image.new("RGB", (9, 9), colour).save(tmp_path / folder / "1.png")
        write(tmp_path / folder / "log.jsonl", attempt(click(5, 5), turns=turns))
    workspace = Workspace.open([tmp_path / "b/log.jsonl"], gold=tmp_path / "a/log.jsonl")
    run = workspace.runs[0]
    frames = TaskPictures(workspace.sides(run, workspace.keys(run)[0]), workspace.roots).frames
    colours = [load_picture(one.before, workspace.roots).image.getpixel((0, 0)) for one in frames.values()]
    assert colours == [(255, 0, 0), (0, 0, 255)]
