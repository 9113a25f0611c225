import pytest

from inspector.images.roots import Roots


@pytest.fixture
def roots(tmp_path):
    for name in ("data/runs/a.jsonl", "data/media/in.png", "data/.hidden/h.png", "outside.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "data/media/link.png").symlink_to(tmp_path / "outside.png")
    return Roots([tmp_path / "data/runs/a.jsonl"])


@pytest.mark.parametrize("reference", ["./media/in.png", "/another/machine/in.png", "C:\\work\\in.png"])
def test_an_image_is_found_by_its_path_or_its_name(roots, tmp_path, reference):
    assert roots.resolve(reference).path == tmp_path / "data/media/in.png"


@pytest.mark.parametrize(
    ("reference", "why"),
    [
        ("../outside.png", "outside"),
        ("media/link.png", "outside"),
        (".hidden/h.png", "hidden"),
        ("https://example.org/in.png", "never fetched"),
    ],
)
def test_nothing_outside_the_data_is_read(roots, reference, why):
    found = roots.resolve(reference)
    assert (found.path, why in found.refusal) == (None, True)
