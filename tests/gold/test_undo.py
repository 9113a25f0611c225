"""Any edits and lint fixes, followed by their undos, give back the same bytes."""

import gzip
import json
import random
import re
from collections import Counter
from functools import partial

import pytest

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.core.trajectory import Call, Key
from inspector.formats.opening import open_run
from inspector.gold import history_secrets
from inspector.gold.editor import Editor
from inspector.gold.edits import edit_operations as operations
from inspector.gold.edits import marks
from inspector.gold.edits.change import keep_one, revise
from inspector.gold.history import History
from inspector.gold.json_style import STRING
from inspector.gold.lint.fixing import fix_edit, safe_fixes
from inspector.gold.lint.linter import Linter
from inspector.gold.undo import undo_save
from inspector.images.roots import Roots
from tests.made_up_secrets import NO_SECRETS, SECRETS
from tests.real_parts import tries
from tests.support import call, record

KINDS = (
    "private key",
    "aws",
    "json within json",
    "address",
    "password with a quotation mark",
    "bearer",
    "query",
)
VALUES = [
    *(SECRETS[kind][0] for kind in KINDS),
    *NO_SECRETS[:3],
    *("REDACTED", "[secret 0123456789ab]", 'Zürich 茶 😀 \ud83d "\\\n\x1b', '{"n": 1.10}', "a_cropped.png"),
    *(None, True, 0, 1.5, 10**30, [], {"list": [1, {}]}),
]
NUMBERS = "1.5", "1.50", "15e-1", "1.5E+0", "1e400", "-0.0", "0.1000000000000000000001"


def any_record(rng, id):
    def any_call():
        made = call(
            f"s/{rng.choice('ab')}", rng.choice([None, "Error: no", *VALUES]), q=rng.choice(VALUES), n=1.5
        )
        spelled = [made["arguments"]] * 4 + [json.dumps(made["arguments"])]
        return made | {"arguments": rng.choice(spelled)} if rng.random() < 0.9 else {"name": "s/a"}

    steps = [[any_call() for _ in range(rng.choice([0, 1, 2, 2]))] for _ in range(rng.randint(1, 3))]
    return record(*steps, id=id, num_step=rng.randint(2, 3), extra=rng.choice(VALUES))


def oddly_spelled(rng, text):
    """The same values, with escapes that are not needed. The numbers change as well."""

    def respelled(string):
        def escaped(part):
            return (
                f"\\u{ord(part[0]):04X}"
                if len(part[0]) == 1 and part[0].isascii() and rng.random() < 0.1
                else part[0]
            )

        choices = (
            string[0],
            string[0].replace("/", "\\/"),
            '"' + re.sub(r"\\u....|\\.|.", escaped, string[0][1:-1]) + '"',
        )
        return rng.choice(choices) if len(string[0]) > 12 else string[0]

    return re.sub(r"(?<=[: ])1\.5(?=\s*[,}])", lambda _: rng.choice(NUMBERS), STRING.sub(respelled, text))


def any_file(rng):
    records = [any_record(rng, id) for id in rng.choices("abc", k=rng.randint(1, 4))]
    records += rng.choices(records, k=rng.randint(0, 2))
    separators = rng.choice([(",", ":"), (", ", ": "), (" , ", " : ")])
    dumps = partial(json.dumps, ensure_ascii=rng.random() < 0.5, separators=separators)
    indent = rng.choice([None, 1, 4, "\t"])
    lines = [*map(dumps, records)]
    text = rng.choice(
        [
            "\n".join(lines),
            "\n\n".join(lines),
            "\n".join([lines[0], "{oops", *lines[1:]]),
            "\n".join(line[:-1] + ', "extra": "a second one"}' for line in lines),
            "\n".join(dumps(one, indent=2) for one in records),
            dumps(records, indent=indent),
            dumps({"by": "x", "data": records, "n": 6}, indent=indent),
        ]
    )
    text = oddly_spelled(rng, text.encode("utf-8", "backslashreplace").decode()) + rng.choice(
        ["", "\n", " \n\n"]
    )
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode(
        rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
    )


def any_revision(rng):
    n, value, other = rng.choice([0, 0, 1, 2]), rng.choice(VALUES), Call(name="s/new", arguments={"q": 1})
    return rng.choice(
        [
            partial(operations.patch, [{"op": "add", "path": "/extra", "value": value}]),
            partial(operations.set_field, "question", str(value)),
            partial(operations.set_images, "b.png"),
            partial(
                operations.set_result, n, rng.choice([str(value), operations.ABSENT]), rng.random() < 0.5
            ),
            partial(operations.set_tool, n, "s/other"),
            partial(operations.set_argument, n, (rng.choice("qz"),), rng.choice([value, operations.ABSENT])),
            partial(operations.add_call, n, other),
            partial(operations.replace_call, n, other),
            partial(operations.delete_call, n),
            partial(operations.delete_step, n),
            partial(operations.move_call, n, rng.randint(-1, 2)),
            partial(operations.split_step, n),
            partial(operations.merge_steps, n),
            partial(operations.replace_text, rng.choice(["s/", "e", SECRETS["aws"][1]]), "REDACTED"),
            partial(marks.accept_value, n, "/q", value),
            partial(marks.set_call_optional, n, True),
            partial(marks.set_argument_optional, n, "/q", True),
            partial(marks.set_effect, "s/a", "reads"),
        ]
    )


def any_edit(rng, gold):
    key, roll = Key(rng.choice(sorted(gold.ids))), rng.random()
    if roll < 0.1:
        return keep_one(gold, key, rng.randint(1, 2))
    if roll < 0.7:
        revision = any_revision(rng)
        return revise(gold, [key], revision.func.__name__, revision)
    findings = Linter(Roots([gold.path]), {}, Settings()).lint(gold)
    fixes = [(one.key, fix) for one in findings for fix in one.fixes]
    return fix_edit(gold, *rng.choice(fixes)) if fixes and roll < 0.9 else safe_fixes(gold, findings)


def edit_and_undo(rng, path):
    """Gives the summaries of the edits that changed something."""
    original, packed = any_file(rng), rng.random() < 0.1
    path.write_bytes(gzip.compress(original) if packed else original)
    editor, done = Editor(open_run(path)), []
    for _ in range(rng.randint(1, 6)):
        try:
            done.append(any_edit(rng, editor.gold))
        except InputError:
            continue
        editor.apply(done[-1])
        if rng.random() < 0.6:
            editor.save("tester")
    editor.save("tester")
    if rng.random() < 0.2:
        for edit in reversed(done):
            editor.apply(edit.inverse())
        editor.save("tester")
    else:
        for _ in History(editor.saved).saves:
            editor = Editor(open_run(path))
            editor.apply(undo_save(editor.saved, History(editor.saved), None).edit)
            editor.save("tester")
    assert (gzip.decompress(path.read_bytes()) if packed else path.read_bytes()) == original
    history = "".join(one.read_text() for one in path.parent.glob("*.review/history.jsonl"))
    assert SECRETS["aws"][1] not in history
    return [edit.summary for edit in done if edit.changes]


@pytest.mark.parametrize("first_seed", range(0, 200, 100))
def test_any_edits_and_fixes_followed_by_undo_give_back_the_same_bytes(tmp_path, monkeypatch, first_seed):
    # Hashing thousands of spellings at full strength would take a third of the time.
    monkeypatch.setattr(history_secrets, "_ROUNDS", 1)
    monkeypatch.setattr(history_secrets, "_mark", history_secrets._mark.__wrapped__)
    made = Counter()
    for seed in range(first_seed, first_seed + tries(100)):
        (folder := tmp_path / str(seed)).mkdir()
        monkeypatch.setenv("M3INSPECT_STATE_DIR", str(folder / "state"))
        made.update(
            part
            for one in edit_and_undo(random.Random(seed), folder / "gold.json")
            for part in one.split("; ")
        )
    assert len(made) > 20 and made["redact the keys"] and made["delete_step"]
