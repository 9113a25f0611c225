"""A damaged cache costs time only."""

import random
import sqlite3
from contextlib import closing

from inspector.core.storage.cache import Cache, cache_key
from tests.support import call, m3inspect, m3json, pair, record


def test_no_flipped_bit_in_the_file_gives_a_wrong_value_or_an_error(tmp_path):
    cache, values = Cache(tmp_path), {cache_key(str(n)): bytes([n]) * 200 for n in range(12)}
    cache.put("alignments", values)
    whole, chance, losses = cache.path.read_bytes(), random.Random(1), 0
    for at in chance.sample([at for at, byte in enumerate(whole) if byte], 400):
        cache.path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
        found = cache.get("alignments", list(values))
        assert found.items() <= values.items()
        losses += found != values
    assert losses > 100


def test_no_row_goes_into_the_file_of_the_release_that_would_read_its_checksum_as_a_value(tmp_path):
    with closing(sqlite3.connect(released := tmp_path / "cache-v1.sqlite3")) as database:
        database.execute("CREATE TABLE embeddings (key BLOB PRIMARY KEY, value BLOB)")
    before = released.read_bytes()
    Cache(tmp_path).put("embeddings", {b"key": b"value"})
    assert released.read_bytes() == before and Cache(tmp_path).counts()["embeddings"] == 1
    (own := tmp_path / "notes.sqlite3").touch()
    m3inspect("cache", "--clear", env={"M3INSPECT_CACHE_DIR": str(tmp_path)})
    assert [*tmp_path.iterdir()] == [own]


def test_compare_computes_damaged_rows_again_and_mends_them(tmp_path):
    run = pair(tmp_path, record(call(city="Oslo", days=2)), record(call(city="Oslo", days=3)))
    cache, chance = Cache(tmp_path / "cache"), random.Random(2)

    def compared():
        return m3json(
            "compare", run, "--encoder", "lexical", env={"M3INSPECT_CACHE_DIR": str(cache.path.parent)}
        )

    expected = compared()
    for _ in range(8):
        with closing(sqlite3.connect(cache.path)) as database, database:
            for table in ("embeddings", "alignments", "chunks"):
                for key, value in (rows := database.execute(f"SELECT * FROM {table}").fetchall()):
                    damaged = bytearray(value)
                    damaged[chance.randrange(len(value))] ^= 1 << chance.randrange(8)
                    database.execute(f"UPDATE {table} SET value = ? WHERE key = ?", [bytes(damaged), key])
                assert rows
        assert compared() == expected
        assert cache.get("chunks", [key])
