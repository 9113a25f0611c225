"""On the real encoders."""

import numpy as np
import pytest
from PIL import Image

from inspector.lessons.lesson import ProblemAnalysis
from inspector.lessons.retrieval.attention import recorded_grid
from inspector.lessons.retrieval.dino import REPOSITORY, REVISION, pixels_of
from inspector.lessons.stored_image import StoredImage
from tests.lessons.support import EMBEDDER, library, remember, snapshot

pytestmark = pytest.mark.encoder


def guidelines(advice):
    return [match.lesson.guideline for match in advice.matches]


@pytest.mark.xdist_group("pytorch")
def test_the_image_encoder_equals_that_of_transformers():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    image = snapshot("shelf-prices").image
    reference = transformers.Dinov2Model.from_pretrained(REPOSITORY, revision=REVISION)
    with torch.no_grad():
        expected = reference(torch.from_numpy(pixels_of(image)).permute(2, 0, 1)[None]).last_hidden_state
    np.testing.assert_allclose(EMBEDDER.image_encoder.features(image), expected[0].numpy(), atol=5e-3)


def test_a_look_alike_image_finds_its_lesson_and_another_image_finds_none(tmp_path):
    for name in ("shelf-prices", "badge-privacy", "rain-gap", "farm-crops"):
        remember(tmp_path, name, name, "An old question.", snapshot(name))
    ask = library(tmp_path, attention=False).advise
    assert guidelines(ask("new", "Why?", snapshot("snack-energy"), None)) == ["shelf-prices"]
    assert guidelines(ask("new", "Why?", snapshot("ski-pass"), None)) == ["badge-privacy"]
    assert guidelines(ask("new", "Why?", snapshot("pill-tray"), None)) == []


def test_only_the_ten_nearest_images_are_ranked_by_the_question(tmp_path):
    question, shelf = "What does the tea cost?", snapshot("shelf-prices")
    remember(tmp_path, "far image", "a", question, snapshot("farm-crops"))
    remember(tmp_path, "near question", "b", "How much is the tea?", shelf)
    ask = library(tmp_path, attention=False, top=2).advise
    assert guidelines(ask("new", question, snapshot("snack-energy"), None)) == ["far image", "near question"]
    for n in range(9):
        remember(tmp_path, f"filler {n}", f"f{n}", "Which lid is green?", shelf)
    first, second = guidelines(ask("new", question, snapshot("snack-energy"), None))
    assert first == "near question" and second.startswith("filler")


def test_logical_lessons_are_ranked_by_the_analysed_problem(tmp_path):
    remember(tmp_path, "Convert currency amounts with the exchange rate before adding them up.", "a")
    remember(tmp_path, "Geocode both cities before measuring the distance between them.", "b")
    analysis = ProblemAnalysis("currency conversion", ("exchange rate", "adding up amounts"))

    def found(analysis, **settings):
        return [
            m.lesson.id for m in library(tmp_path, **settings).advise("new", "And?", None, analysis).matches
        ]

    assert found(analysis) == ["L1"] and found(ProblemAnalysis()) == []
    assert found(analysis, min_similarity=0) == ["L1", "L2"]
    assert found(analysis, min_similarity=0, top=1) == ["L1"]
    assert found(analysis, streams=("visual",)) == []


def test_a_task_gets_no_lesson_of_its_own_even_under_another_id(tmp_path):
    shelf = snapshot("shelf-prices")
    remember(tmp_path, "mine", "t", "What is it?", shelf)
    for id, question in (("t", "Reworded?"), ("renamed", "What is it?")):
        assert not library(tmp_path).advise(id, question, shelf, None).matches
        assert library(tmp_path, own=True).advise(id, question, shelf, None).matches
    assert library(tmp_path).advise("other", "Another question?", shelf, None).matches


def test_the_map_finds_what_was_missed_where_it_has_moved_and_follows_the_question(tmp_path):
    shelf = snapshot("shelf-prices")
    remember(tmp_path, "codes", "a", "Which barcode has the product?", shelf, ((0.04, 0.76, 0.3, 0.94),))
    remember(tmp_path, "names", "b", "What name is printed on the tin?", shelf, ((0.08, 0.35, 0.25, 0.55),))
    # Upside down, the codes are in the top quarter, and the names in the middle.
    turned = StoredImage(snapshot("snack-energy").image.transpose(Image.Transpose.ROTATE_180))

    def heat(question):
        advice = library(tmp_path, look_alike=1).advise("new", question, turned, None)
        grid = np.array(recorded_grid(advice.fields()))
        return grid[1:4].mean(), grid[7:11].mean()

    codes, names = heat("Which barcode does this product have?")
    assert codes > 2 * names
    codes, names = heat("What name is printed on this tin?")
    assert names > codes


@pytest.mark.parametrize("grid", [None, [], [[1, 2]], [[100]], [["1"]], [[0] * 65] * 65, 7])
def test_a_spoilt_map_in_a_record_is_no_map(grid):
    assert recorded_grid({"attention": {"grid": grid}}) is None
