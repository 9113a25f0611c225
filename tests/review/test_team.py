import json
import shlex
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.review.assignment import share_out
from inspector.review.report import review_json
from inspector.review.team_review import TeamReview
from inspector.workspace.annotations.store import AnnotationStore
from tests.real_parts import tries
from tests.review.test_review import give
from tests.support import call, m3inspect, m3json, program, record, write

NAMES = ["first", "second", "third"]


def tasks(count):
    return [record(call(n=n), id=f"t{n}", type=f"type{n % 3}") for n in range(count)]


def report_for(gold, annotator):
    return review_json(TeamReview(open_run(gold), AnnotationStore(gold), annotator), {}, lambda key: {})


def spread(counts, names):
    return max(counts[name] for name in names) - min(counts[name] for name in names)


@settings(derandomize=True, max_examples=tries(60), deadline=None)
@given(
    st.lists(st.sampled_from("abcd"), min_size=1, max_size=60),
    st.integers(2, 5),
    st.sampled_from([0, 0.2, 0.5, 1]),
)
def test_tasks_are_shared_evenly_by_type_whatever_the_files_order(kinds, people, overlap):
    types, names = {Key(str(n)): kind for n, kind in enumerate(kinds)}, [f"p{n}" for n in range(people)]
    shared = share_out(types, names, overlap, {})
    assert shared == share_out(dict(reversed(types.items())), names, overlap, {})
    assert shared.keys() == types.keys()
    assert sum(len(set(own)) == 2 for own in shared.values()) == round(overlap * len(types))
    assert spread(Counter(name for own in shared.values() for name in own), names) <= 1
    for kind in set(kinds):
        own = [names for key, names in shared.items() if types[key] == kind]
        assert spread(Counter(name for one in own for name in one), names) <= 1
        assert abs(sum(len(one) == 2 for one in own) - overlap * len(own)) <= 1
    more = types | {Key(f"new{n}"): kind for n, kind in enumerate(kinds[:7])}
    assert share_out(more, [*names, "newcomer"], overlap, shared).keys() == more.keys() - types.keys()


def test_new_tasks_are_assigned_and_only_unassign_takes_any_away(tmp_path):
    gold = write(tmp_path / "gold.jsonl", *tasks(10))

    def assign(*arguments):
        shares = m3json("review", gold, *arguments)["assignment"]["annotators"]
        return {name: set(own["tasks"]) for name, own in shares.items()}

    before = assign("--assign", "third, first,second", "--overlap", "0.2")
    assert sorted(map(len, before.values())) == [4, 4, 4]
    write(gold, *tasks(15))
    assert report_for(gold, "first")["assignment"]["unassigned"] == [f"t{n}" for n in range(10, 15)]
    after = assign("--assign", ",".join(NAMES))
    assert {name: own & set().union(*before.values()) for name, own in after.items()} == before
    assert sorted(map(len, after.values())) == [6, 6, 6]
    done = min(after["third"])
    give(gold, "third", **{done: "verified"})
    left = assign("--unassign", "third", "--assign", "first,second")
    assert left["third"] == {done} and left["first"] >= after["first"]
    assert sum(map(len, left.values())) == 18


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--overlap", "0.2"], "needs --assign"),
        (["--assign", "first", "--overlap", "0.2"], "at least two annotators"),
        (["--assign", " , "], "name the annotators"),
        (["--unassign", "nobody"], "nothing is assigned to nobody"),
        (["--settle", "verify"], "--task"),
        (["--task", "t0", "--settle", "none"], "is not settled"),
        (["--task", "t0", "--settle", "verify", "--verdict", "flag"], "cannot be combined"),
    ],
)
def test_what_cannot_be_done_is_refused_and_stores_nothing(tmp_path, arguments, message):
    gold = write(tmp_path / "gold.jsonl", *tasks(2))
    assert message in m3inspect("review", gold, *arguments, code=2).stderr
    assert not (tmp_path / "gold.jsonl.review").exists()


def test_others_verdicts_show_only_after_ones_own(tmp_path):
    gold = write(tmp_path / "gold.jsonl", *tasks(1))
    m3inspect("review", gold, "--assign", "first,second", "--overlap", "1")
    m3inspect("review", gold, "--task", "t0", "--verdict", "flag", "--note", "odd", "--annotator", "first")
    second = ["review", gold, "--task", "t0", "--annotator", "second"]
    assert m3inspect(*second).stdout.strip() == "1 verdict by others hidden"
    assert "Give your own verdict first" in m3inspect(*second, "--settle", "verify", code=2).stderr
    assert "flagged by first: odd" in m3inspect(*second, "--verdict", "verify").stdout


def test_agreement_stays_when_a_flag_is_withdrawn_settled_or_fixed(tmp_path):
    gold = write(tmp_path / "gold.jsonl", *tasks(4))
    give(gold, "first", t0="verified", t1="verified", t2="flagged", t3="verified")
    give(gold, "second", t0="verified", t1="flagged", t2="flagged", t3="flagged")
    # They agree on 2 of 4; by chance it would be 3/4 * 1/4 + 1/4 * 3/4.
    agreement = report_for(gold, "first")["agreement"]
    assert agreement["pairs"][0]["kappa"] == pytest.approx((0.5 - 0.375) / (1 - 0.375))
    give(gold, "second", t1="verified")
    m3inspect("review", gold, "--task", "t3", "--settle", "verify")
    write(gold, *tasks(2), record(call(n="fixed"), id="t2"), tasks(4)[3])
    report = report_for(gold, "second")
    assert report["agreement"] == agreement
    assert (report["verified"], report["settled"], report["disagreements"]) == (3, 1, [])
    assert report["second_look"] == report["queue"] == ["t2"]


def test_a_settlement_lapses_when_the_record_changes(tmp_path):
    gold = write(tmp_path / "gold.jsonl", *tasks(1))
    m3inspect("review", gold, "--task", "t0", "--settle", "reject", "--annotator", "third")
    assert (report_for(gold, "first")["rejected"], report_for(gold, "first")["queue"]) == (1, [])
    write(gold, record(call(n="fixed"), id="t0"))
    report = report_for(gold, "third")
    assert (report["rejected"], report["second_look"], report["queue"]) == (0, ["t0"], ["t0"])


def test_a_note_waits_for_its_verdict(tmp_path):
    gold = write(tmp_path / "gold.jsonl", *tasks(1))
    assert (
        "note by tester: look again"
        in m3inspect("review", gold, "--task", "t0", "--note", "look again").stdout
    )
    assert report_for(gold, "tester")["unreviewed"] == 1
    flagged = m3inspect("review", gold, "--task", "t0", "--verdict", "flag").stdout
    assert "flagged by tester: look again" in flagged and "note by" not in flagged


def test_a_renamed_file_is_told_how_to_get_its_review_back(tmp_path):
    gold = write(tmp_path / "my gold.jsonl", *tasks(3))
    give(gold, "first", t0="verified")
    renamed = gold.rename(tmp_path / "gold2.jsonl")
    warning = m3inspect("review", renamed).stderr
    assert "my gold.jsonl.review holds the verdicts" in warning
    subprocess.run(shlex.split(warning.split("`")[1]), check=True)
    done = m3inspect("review", renamed)
    assert "1 of 3 reviewed" in done.stdout and not done.stderr


def test_three_annotators_in_their_own_clones_finish_a_set(tmp_path):
    def git(folder, *arguments):
        identity = ["-c", f"user.name={folder.name}", "-c", "user.email=t@example.org"]
        subprocess.run([program("git"), *identity, *arguments], cwd=folder, check=True, capture_output=True)

    def share(name):
        git(tmp_path / name, "add", ".")
        git(tmp_path / name, "commit", "--allow-empty", "-m", "work")
        git(tmp_path / name, "pull", "--no-rebase", "--no-edit")
        git(tmp_path / name, "push")

    def review(name, *arguments):
        return m3json("review", tmp_path / name / "gold.jsonl", "--annotator", name, *arguments)

    write(tmp_path / "start/gold.jsonl", *tasks(15))
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "gold"]):
        git(tmp_path / "start", *arguments)
    git(tmp_path, "clone", "--bare", "start", "hub")
    queues = {}
    for name in NAMES:
        git(tmp_path, "clone", "hub", name)
        queues[name] = review(name, "--assign", ",".join(NAMES), "--overlap", "0.2")["queue"]
    assert sorted(Counter(task for queue in queues.values() for task in queue).values()) == [1] * 12 + [2] * 3
    (kept,), (dropped,) = ({*queues["first"]} & {*queues[other]} for other in NAMES[1:])
    for name, queue in queues.items():
        flagged = {kept: "flagged", dropped: "flagged"} if name == "first" else {}
        give(tmp_path / name / "gold.jsonl", name, **dict.fromkeys(queue, "verified") | flagged)
    for name in (*NAMES, *NAMES):
        share(name)

    merged = review("third")
    assert {one["id"] for one in merged["disagreements"]} == {kept, dropped}
    assert (merged["verified"], merged["flagged"], merged["queue"]) == (13, 2, [])
    review("third", "--task", kept, "--settle", "verify", "--note", "The gold is right.")
    review("second", "--task", dropped, "--settle", "reject")
    for name in ("second", "third", "first"):
        share(name)

    final = review("first", "--export", tmp_path / "verified.jsonl")
    assert (final["verified"], final["rejected"], final["disagreements"]) == (14, 1, [])
    assert final["agreement"] == merged["agreement"]
    assert {name: sum(own.values()) for name, own in final["annotators"].items()} == dict.fromkeys(NAMES, 6)
    exported = [json.loads(line) for line in (tmp_path / "verified.jsonl").read_text().splitlines()]
    assert exported == [task for task in tasks(15) if task["id"] != dropped]
