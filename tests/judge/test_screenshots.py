import base64
import io
import json

from PIL import Image

from inspector.judge.case import case_of
from inspector.workspace.workspace import Workspace
from tests.endpoints import Answer, model_table
from tests.images.screens import attempt, click, look
from tests.support import m3json, write

GREYS = [(n, n, n) for n in range(11)]


def judged(folder, scripted, reply=lambda request: "\\boxed{5}", settings="", *options):
    endpoint = scripted(reply)
    table = f'[judge]\nmodels = ["j"]\n{model_table("j", endpoint.url)}\n{settings}'
    (folder / "m3inspect.toml").write_text(table)
    if not (run := folder / "run.jsonl").exists():
        write(run, attempt(*map(look, GREYS)))
    m3json("judge", run, "--yes", *options)
    return endpoint


def opened(request):
    return [Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2]))) for uri in request.images]


def colours(request):
    return [image.getpixel((0, 0)) for image in opened(request)]


def test_a_judge_gets_the_last_screenshots_and_hears_of_the_others(tmp_path, scripted):
    (request,) = judged(tmp_path, scripted).requests
    assert colours(request) == GREYS[3:]
    assert "The attached images are: 1. the result of call 4;" in request.text
    assert "left out: the result of call 1; the result of call 2; the result of call 3." in request.text


def test_an_endpoint_that_refuses_so_many_gets_fewer(tmp_path, scripted):
    def reply(request):
        too_many = Answer("At most 2 image(s) may be provided in one request.", status=400)
        return too_many if len(request.images) > 2 else "\\boxed{5}"

    request = judged(tmp_path, scripted, reply).requests[-1]
    assert colours(request) == GREYS[-2:]
    assert "left out: 9 images, from the result of call 1 to the result of call 9." in request.text


def test_an_answer_that_saw_no_screenshot_is_stale(tmp_path, scripted):
    endpoint = judged(tmp_path, scripted)
    workspace = Workspace.open([run := tmp_path / "run.jsonl"])
    own = workspace.runs[0].trajectory(key := workspace.keys(workspace.runs[0])[0])
    log = tmp_path / "run.jsonl.review" / "judges.jsonl"
    stored = json.loads(log.read_text())
    write(log, stored | {"content": case_of(key, stored["matter"], own, None, workspace.roots).content})
    for _ in range(2):
        m3json("judge", run, "--yes")
        assert len(endpoint.requests) == 2


def test_a_question_on_a_click_comes_with_the_screens_around_it(tmp_path, scripted):
    write(tmp_path / "gold.jsonl", attempt(look("white"), click(100, 100, "green")))
    write(tmp_path / "run.jsonl", attempt(look("black"), look("white"), click(104, 98, "blue")))
    (request,) = judged(tmp_path, scripted, lambda request: "\\boxed{1}", "", "--unsure").requests
    assert colours(request) == [(255, 255, 255), (0, 0, 255)]
    assert m3json("diagnose", tmp_path / "run.jsonl")["attempts"][0]["status"] == "right"


def test_a_judge_gets_a_real_runs_screenshots(tmp_path, scripted, shared_data):
    (tmp_path / "run.jsonl").write_bytes((shared_data / "images/cua/anthropic.jsonl").read_bytes())
    (request,) = judged(tmp_path, scripted, settings="max_images = 3").requests
    assert len({image.tobytes() for image in opened(request)}) == 3
    assert "left out: the result of call 1; the result of call 2." in request.text
