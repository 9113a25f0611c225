"""Saving keeps every other byte, can be undone, and loses nothing whatever goes wrong."""

import errno
import gzip
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.core.errors import InputError
from inspector.core.trajectory import Call, Key
from inspector.formats.opening import open_run
from inspector.gold.editor import Editor
from inspector.gold.edits import edit_operations
from inspector.gold.edits.change import keep_one, revise
from inspector.gold.history import History
from inspector.gold.store import ConflictError
from inspector.gold.undo import task_saves, undo_save
from inspector.gold.unsaved_edits import UnsavedEdits
from tests.real_parts import tries
from tests.support import ROOT, call, command, m3inspect, m3json, m3process, record, write

A = record(
    [call(q="Zürich \ud83d", n=1.5), call(deep={"list": [1, {}]})], call(), id="a", extra={"z": 1}, num_step=2
)
RECORDS = [A, record(call(), id="b"), record(call(n=1), id="b"), record(id="c"), A, record(call(), id="c")]
LINES = "".join(json.dumps(one) + "\n" for one in RECORDS)
LAYOUTS = {
    "lines": LINES.encode(),
    "crlf, no last break": LINES.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
    "broken line": LINES.replace("\n", "\n{oops\n\n", 2).encode(),
    "tight list": json.dumps(RECORDS, separators=(",", ":")).encode(),
    "indented": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-8", "backslashreplace"),
    "tabs in utf-16": json.dumps({"by": "x", "data": RECORDS, "n": 6}, indent="\t").encode("utf-16"),
    "by name": json.dumps({f"k{n}": one for n, one in enumerate(RECORDS)}, indent=1).encode(),
    "one after another": "\n".join(json.dumps(one, indent=2) for one in RECORDS).encode(),
    "odd numbers": LINES.replace("1.5", "1.50e0").encode(),
}

small = st.integers(0, 2)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text('a"\\\n\x1bé茶\udc00', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("pq"), inner),
    max_leaves=4,
)
any_revision = st.one_of(
    st.builds(
        partial,
        st.just(edit_operations.set_argument),
        small,
        st.sampled_from([("q",), ("new",), ("deep", "list", 0)]),
        values,
    ),
    st.builds(partial, st.just(edit_operations.set_field), st.sampled_from(["question", "other"]), values),
    st.builds(partial, st.just(edit_operations.add_call), small, st.just(Call(name="s/new"))),
    st.builds(partial, st.just(edit_operations.move_call), small, st.integers(-1, 3)),
    st.builds(
        partial,
        st.sampled_from(
            [edit_operations.delete_call, edit_operations.split_step, edit_operations.merge_steps]
        ),
        small,
    ),
    st.builds(partial, st.just(edit_operations.replace_text), st.just("s/"), st.just("t/")),
)
any_edits = st.lists(
    st.tuples(st.sampled_from("abc"), any_revision | st.integers(1, 2), st.booleans()), max_size=6
)


def values_of(run):
    return json.dumps(
        sorted(([e.summary.key.id, run.parse(e)] for e in run.entries), key=lambda both: both[0])
    )


def make(editor, edits):
    done = []
    for task, what, then_save in edits:
        with suppress(InputError):
            edit = (
                keep_one(editor.gold, Key(task), what)
                if isinstance(what, int)
                else revise(editor.gold, [Key(task)], "e", what)
            )
            editor.apply(edit)
            done.append(edit)
        if then_save:
            editor.save("tester")
    expected = values_of(editor.gold)
    editor.save("tester")
    assert values_of(open_run(editor.saved.path)) == expected
    return done


def can_undo(gold):
    return any(one.can_undo and not one.save.undoes for one in task_saves(gold, History(gold)))


def undo_from_disk(path):
    editor = Editor(open_run(path))
    editor.apply(undo_save(editor.saved, History(editor.saved), None).edit)
    editor.save("tester")


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(derandomize=True, max_examples=tries(25), deadline=None, database=None)
@given(edits=any_edits, later=st.booleans())
def test_any_edits_followed_by_their_undos_restore_the_bytes(tmp_path_factory, layout, edits, later):
    path = tmp_path_factory.mktemp("gold") / "gold.json"
    path.write_bytes(LAYOUTS[layout])
    editor = Editor(open_run(path))
    done = make(editor, edits)
    if later:
        while can_undo(open_run(path)):
            undo_from_disk(path)
    else:
        for edit in reversed(done):
            editor.apply(edit.inverse())
        editor.save("tester")
    assert path.read_bytes() == LAYOUTS[layout]


def asked(path, task, question, journal=None):
    editor = Editor(open_run(path), journal)
    editor.apply(
        revise(editor.gold, [Key(task)], "ask", partial(edit_operations.set_field, "question", question))
    )
    return editor


def questions(path):
    run = open_run(path)
    return [run.trajectory(key).question for key in run.summaries]


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "data" / "gold.jsonl", *(record(call(), id=name) for name in "abcd"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_save_changes_the_value_and_no_other_byte(tmp_path, layout):
    path, link = tmp_path / "real.json", tmp_path / "gold.json"
    path.write_bytes(LAYOUTS[layout])
    path.chmod(0o640)
    link.symlink_to(path)
    asked(link, "a", "Why?").save("tester")
    encoding = "utf-16-le" if "utf-16" in layout else "utf-8"
    pieces = LAYOUTS[layout].split(old := "What now?".encode(encoding))
    assert path.read_bytes() == old.join(pieces[:5]) + "Why?".encode(encoding) + old.join(pieces[5:])
    assert (path.stat().st_mode & 0o777, link.is_symlink()) == (0o640, True)


def test_new_parts_follow_the_files_layout_and_gzip_stays(tmp_path):
    path = tmp_path / "gold.json.gz"
    path.write_bytes(gzip.compress(json.dumps([record(call(n=1))], indent=4).encode()))
    editor = Editor(open_run(path))
    editor.apply(
        revise(
            editor.gold,
            [Key("t")],
            "",
            partial(edit_operations.add_call, 1, Call(name="s/b", arguments={"k": [1]})),
        )
    )
    editor.save("tester")
    assert gzip.decompress(path.read_bytes()).decode() == json.dumps(
        [record(call(n=1), call("s/b", k=[1]))], indent=4
    )


def test_two_windows_merge_by_task_and_conflict_on_the_same_one(gold):
    first, second, third = asked(gold, "a", "1"), asked(gold, "b", "2"), asked(gold, "a", "3")
    first.save("x")
    second.save("y")
    with pytest.raises(ConflictError, match="someone else has changed a"):
        third.save("z")
    assert questions(gold)[:2] == ["1", "2"]
    third.rebase(open_run(gold))
    third.overrule(third.conflicts)
    third.save("z")
    assert questions(gold)[:2] == ["3", "2"]
    assert '"question": "1"' in History(open_run(gold)).saves[-1].changes[0].before[0]


def test_processes_that_save_at_once_all_land(gold):
    started = [
        subprocess.Popen(command("edit", gold, "--task", name, "--replace", "What", name)) for name in "abcd"
    ]
    assert [process.wait() for process in started] == [0] * 4
    assert questions(gold) == [f"{name} now?" for name in "abcd"]
    assert len(m3json("edit", gold, "--history")) == 4


KILLED = """
import os, sys
from pathlib import Path
from inspector.gold.unsaved_edits import UnsavedEdits
from tests.gold.test_store import asked

def dying(frame, event, argument):
    global left
    if frame.f_code.co_filename.endswith(("store.py", "disk.py", "history.py", "journal.py")):
        left -= event == "line"
        if left < 0:
            os.kill(os.getpid(), 9)
        return dying

first, *paths = map(Path, sys.argv[1:])
asked(first, "a", "new", UnsavedEdits(first)).save("tester")  # Else each child would import all of this.
for left, path in enumerate(paths):
    if os.fork() == 0:
        editor = asked(path, "a", "new", UnsavedEdits(path))
        sys.settrace(dying)
        editor.save("tester")
        os._exit(0)
    if os.wait()[1] == 0:
        print(left)
        break
"""


def test_a_save_killed_at_any_line_loses_nothing(tmp_path):
    first, *paths = [
        write(tmp_path / str(n) / "gold.jsonl", record(id="a"), record(id="b")) for n in range(400)
    ]
    original = paths[0].read_bytes()
    lines = int(subprocess.check_output([sys.executable, "-c", KILLED, first, *paths], cwd=ROOT))
    landed = []
    for path in paths[:lines]:
        assert path.read_bytes() in (original, original.replace(b"What now?", b"new", 1))
        landed.append(path.read_bytes() != original)
        assert len(History(open_run(path)).saves) == landed[-1]
        editor = Editor(open_run(path), UnsavedEdits(path))
        editor.recover([])
        editor.save("tester")
        assert questions(path) == ["new", "What now?"]
        undo_from_disk(path)
        assert path.read_bytes() == original
        assert sorted(one.name for one in path.parent.iterdir()) == ["gold.jsonl", "gold.jsonl.review"]
    assert landed == sorted(landed) and set(landed) == {False, True}


@pytest.mark.parametrize("room", [0, 100, 3000])
def test_a_disk_that_fills_up_loses_nothing(tmp_path, room):
    resource = pytest.importorskip("resource")
    path = write(tmp_path / "gold.jsonl", *(record(id=str(n)) for n in range(200)))
    original, edit = path.read_bytes(), ("edit", path, "--task", "0", "--replace", "What", "Who")
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    assert "cannot save: file too large" in m3process(*edit, preexec_fn=full, code=2).stderr
    assert (path.read_bytes(), list(tmp_path.glob(".*.part"))) == (original, [])
    assert "nothing to undo" in m3inspect("edit", path, "--undo", code=2).stderr
    m3inspect(*edit)
    m3inspect("edit", path, "--undo")
    assert path.read_bytes() == original


def test_edits_stay_in_the_window_when_the_disk_is_full(gold, monkeypatch):
    editor = asked(gold, "a", "new", UnsavedEdits(gold))

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(InputError, match="no space left"):
            editor.save("tester")
    editor.save("tester")
    assert (questions(gold)[0], len(History(open_run(gold)).saves)) == ("new", 1)


READ_ONLY = """
import os, sys, filelock
from pathlib import Path
from inspector.core.errors import InputError
from inspector.gold.unsaved_edits import UnsavedEdits
from tests.gold.test_store import asked

path = Path("gold.jsonl")
os.chdir(sys.argv[1])
editor = asked(path, "a", "new", UnsavedEdits(path))
if os.geteuid() == 0:
    os.setuid(65534)
try:
    editor.save("tester")
except InputError as error:
    print(error)
"""


def test_a_read_only_folder_refuses_the_save_and_the_edit_survives(gold):
    original = gold.read_bytes()
    gold.parent.chmod(0o555)
    said = subprocess.check_output([sys.executable, "-c", READ_ONLY, gold.parent], cwd=ROOT, text=True)
    gold.parent.chmod(0o755)
    assert ("cannot save: permission denied" in said, gold.read_bytes()) == (True, original)
    editor = Editor(open_run(gold), UnsavedEdits(gold))
    editor.recover([])
    assert editor.gold.trajectory(Key("a")).question == "new"


def test_a_live_windows_edits_are_not_taken_over(gold):
    alive = asked(gold, "a", "new", UnsavedEdits(gold))
    assert Editor(open_run(gold), UnsavedEdits(gold)).recover([]) is None
    alive.close()
    assert Editor(open_run(gold), UnsavedEdits(gold)).recover([]).changes[0].key == Key("a")


def test_the_history_never_holds_a_secret_yet_undoes_other_edits_exactly(tmp_path):
    secret = "sk-" + "Ab3dEf6hIj9kLm2nOp5qRs8t"
    gold = write(tmp_path / "gold.jsonl", record(call(url=f"https://example.org/?api_key={secret}&a=1")))
    original = gold.read_bytes()
    m3inspect("edit", gold, "--replace", "What", "Who")
    m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original
    done = m3inspect(
        "edit", gold, "--replace", secret, "gone", "--reason", f"{secret} leaked", "--annotator", "kim"
    )
    stored = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert secret not in stored + done.stdout
    last = m3json("edit", gold, "--history")[-1]
    assert (last["who"], last["why"].endswith("leaked"), "gone" in last["changes"][0]["after"][0]) == (
        "kim",
        True,
        True,
    )
    m3inspect("edit", gold, "--undo")
    assert gold.read_bytes() == original
