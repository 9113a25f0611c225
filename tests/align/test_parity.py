"""The numbers equal the M³-Bench authors' own, with the real model."""

import json
import re

import numpy as np
import pytest

import inspector
from inspector.align.encoders import minilm
from inspector.align.encoders.choice import choose_encoder
from inspector.align.encoders.encoder import no_progress
from inspector.align.encoders.transformer import TransformerEncoder, has_gpu
from inspector.align.metrics import METRICS
from inspector.core.jsontext import compact
from tests.support import SLOPPY

pytestmark = [pytest.mark.encoder, pytest.mark.filterwarnings("ignore::inspector.InspectorWarning")]


def by_text(matches, gold, model):
    """Matches by their calls' contents, under which two assignments of equal calls are the same."""
    texts = [[(call.name, compact(call.arguments)) for call in side.calls] for side in (gold, model)]
    return sorted((texts[0][g], texts[1][m], similarity) for g, m, similarity in matches)


def vision_of(expected, gold):
    """The formulas of the authors' vision metrics, on the authors' matches."""
    perceives = r"ocr/perform_ocr|dinox-mcp/detect-(all-objects|objects-by-text)|"
    perceives += r"pyzbar-mcp/scan_barcode|imagesorcery-mcp/.*"
    grounds = r"amazon/search_products|google-maps/places_text_search|wiki/search|"
    grounds += r"car-price/.*|food_nutrition_mcp/.*"
    tasks = {"perception_recall_avg": [], "grounding_arg_sim_avg": [], "visual_reasoning_ability": []}
    for task, theirs in expected["per_id"].items():
        matched = {index: similarity for index, _, similarity in theirs["matches"]}
        perception, grounding, others = [], [], []
        for index, call in enumerate(gold[task].calls):
            rest = grounding if re.fullmatch(grounds, call.name) else others
            (perception if re.fullmatch(perceives, call.name) else rest).append(matched.get(index, 0))
        if perception:
            tasks["perception_recall_avg"].append(np.mean(np.array(perception) > 0))
        if grounding:
            tasks["grounding_arg_sim_avg"].append(np.mean(grounding))
        if (both := perception + grounding) and others:
            tasks["visual_reasoning_ability"].append(np.mean(others) <= np.mean(both) > 0.4)
    return {key: np.mean(values) for key, values in tasks.items()}


@pytest.mark.parametrize("name", ["noisy.jsonl", "careful.json"])
def test_every_match_and_metric_equals_the_authors(m3bench, name):
    expected = json.loads((m3bench / "expected" / name).with_suffix(".json").read_text())
    scores = inspector.score(m3bench / name)
    gold, model = ({t.id: t for t in inspector.read(m3bench / file)} for file in ("gold.json", name))
    assert [task["id"] for task in scores["per_id"]] == sorted(expected["per_id"])
    tied = []
    for task in scores["per_id"]:
        theirs, sides = expected["per_id"][task["id"]], (gold[task["id"]], model[task["id"]])
        ours = [
            (m["gt_call_index"], m["pred_call_index"], m["similarity"]) for m in task["details"]["matches"]
        ]
        a, b = by_text(ours, *sides), by_text(theirs["matches"], *sides)
        assert [match[:2] for match in a] == [match[:2] for match in b], task["id"]
        assert [match[2] for match in a] == pytest.approx([match[2] for match in b], abs=1e-4)
        if {match[:2] for match in ours} != {tuple(match[:2]) for match in theirs["matches"]}:
            tied.append(task["id"])
        assert [task[key] for key in METRICS] == pytest.approx([theirs[key] for key in METRICS], abs=1e-4)
    assert len(tied) <= 1
    assert scores["aggregate"] == pytest.approx(expected["aggregate"] | vision_of(expected, gold), abs=1e-4)


def test_the_gold_scores_itself_perfectly_but_for_single_step_tasks(m3bench):
    total = inspector.score(m3bench / "gold.json")["aggregate"]
    assert (total["num_ids"], total["total_gt_calls"], total["recall"]) == (208, 1355, 1)
    assert total["order_consistency_cov"] == pytest.approx(0.935, abs=5e-4)


@pytest.mark.xdist_group("pytorch")
def test_onnx_equals_sentence_transformers_and_a_folder_serves_as_an_encoder(tmp_path):
    from sentence_transformers import SentenceTransformer

    reference = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    texts = [
        "null",
        "{}",
        '{"q":"烏龍茶 Zürich"}',
        '{"text":"' + "many plain words " * 200 + '"}',
        "7 " * 150,
    ]
    ours = [np.frombuffer(e.vector, np.float32) for e in choose_encoder().embed(texts, no_progress)]
    assert np.abs(np.array(ours) - reference.encode(texts, normalize_embeddings=True)).max() < 1e-5

    reference.save(str(tmp_path / "my-model"))
    scores = inspector.score(SLOPPY, encoder=tmp_path / "my-model")
    assert scores["encoder"] == "my-model"
    assert scores["aggregate"] == pytest.approx(inspector.score(SLOPPY)["aggregate"], abs=1e-5)


@pytest.mark.xdist_group("pytorch")
def test_another_model_is_taken_by_name_and_has_its_own_cache_entries():
    default = inspector.score(SLOPPY)["aggregate"]["avg_sim_all_cov"]
    other = inspector.score(SLOPPY, encoder="sentence-transformers/all-MiniLM-L12-v2")
    assert other["encoder"].endswith("L12-v2")
    assert 1e-4 < abs(other["aggregate"]["avg_sim_all_cov"] - default) < 0.2


@pytest.mark.xdist_group("pytorch")
def test_a_large_job_moves_to_sentence_transformers_and_back_when_that_fails(monkeypatch):
    """With or without a GPU here: the hand-over is the same."""
    asked, real = [], TransformerEncoder.embed

    def embed(self, texts, progress):
        asked.append(texts)
        if len(asked) > 1:
            raise RuntimeError("CUDA out of memory")
        return real(self, texts, progress)

    monkeypatch.setattr(TransformerEncoder, "embed", embed)
    monkeypatch.setattr(minilm, "_GPU_FROM", 2)
    monkeypatch.setattr(minilm, "has_gpu", lambda: True)
    encoder = choose_encoder()
    with pytest.warns(inspector.InspectorWarning, match="the GPU failed.*CUDA out of memory") as reported:
        embeddings = [encoder.embed(["a cat"], no_progress)[0] for _ in range(4)]
    vectors = [np.frombuffer(embedding.vector, np.float32) for embedding in embeddings]
    assert [one.category for one in reported].count(inspector.InspectorWarning) == 1
    assert len(asked) == 2 and np.abs(np.array(vectors) - vectors[0]).max() < 1e-5


@pytest.mark.xdist_group("pytorch")
def test_a_driver_alone_is_no_gpu(monkeypatch):
    import torch

    monkeypatch.setattr("shutil.which", lambda name: name)
    assert has_gpu() == (torch.cuda.is_available() or torch.backends.mps.is_available())
