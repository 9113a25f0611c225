import os
import subprocess

from inspector.align.aligner import Aligner, AlignmentJob
from inspector.align.encoders.lexical import LexicalEncoder
from inspector.core.storage.cache import Cache
from inspector.formats.native.m3bench import to_trajectory
from tests.support import SLOPPY, call, command, m3json, record


class Recording(LexicalEncoder):
    def __init__(self):
        self.texts = []

    def embed(self, texts, progress):
        self.texts += texts
        return super().embed(texts, progress)


def embedded(folder, content, gold, model):
    encoder = Recording()
    Aligner(encoder, Cache(folder)).align(
        [AlignmentJob(content, lambda: (to_trajectory(gold), to_trajectory(model)))], 0.6
    )
    return encoder.texts


def test_only_texts_that_a_comparison_needs_are_embedded_and_only_once(tmp_path):
    gold = record(call("s/same", q=1), call("s/differs", q=2), call("s/alone", q=3))
    model = record(call("s/same", q=1), call("s/differs", q=4))
    assert embedded(tmp_path, b"1", gold, model) == ['{"q":2}', '{"q":4}']
    assert embedded(tmp_path, b"2", gold, record(call("s/differs", q=5))) == ['{"q":5}']
    assert embedded(tmp_path, b"1", None, None) == []


def test_processes_share_a_cache_that_then_needs_no_model(tmp_path, offline):
    cache = {"M3INSPECT_CACHE_DIR": str(tmp_path / "cache")}
    started = [
        subprocess.Popen(command("score", SLOPPY, "--json"), stdout=subprocess.PIPE, env=os.environ | cache)
        for _ in range(3)
    ]
    assert len({process.communicate()[0] for process in started}) == 1
    assert [process.returncode for process in started] == [0, 0, 0]
    assert m3json("score", SLOPPY, env=offline | cache) == m3json("score", SLOPPY)


def test_a_damaged_cache_costs_time_only(tmp_path):
    Cache(tmp_path).path.write_bytes(b"no database" * 1000)
    assert m3json("score", SLOPPY, env={"M3INSPECT_CACHE_DIR": str(tmp_path)}) == m3json("score", SLOPPY)
