"""Tasks laid out as in MCPMark's repository: suites, imports, dumps and roles."""

import json
import os
import shutil
import subprocess

import pytest

from inspector.execute.trials.consent import open_questions
from inspector.execute.trials.folders import read_folders
from inspector.execute.trials.imports import read_imports
from tests.endpoints import Answer, in_turn
from tests.mcp_servers import npm_program
from tests.states import databases, make_task, query, records_in, run_arguments
from tests.support import command, m3inspect, m3json

HAS_ROLES = """
import os, psycopg2
db = psycopg2.connect(os.environ["POSTGRES_URL"]).cursor()
db.execute("SELECT count(*) FROM pg_roles WHERE rolname IN ('seeded', 'analyst')")
assert db.fetchone() == (2,)
"""


def suite_task(project, suite, name, verify="", question="Do it.", **meta):
    task = project / "tasks" / "service" / suite / "lego" / name
    shutil.copytree(make_task(project / "draft", verify, **meta), task)
    (task / "description.md").write_text(question)
    return task


def test_suites_that_share_an_id_run_together_and_each_keeps_its_ids_alone(tmp_path, scripted):
    for suite, name in (("easy", "sort"), ("easy", "count"), ("standard", "sort")):
        suite_task(tmp_path, suite, name, question=f"Do the {suite} one.")
    url, easy = scripted(lambda request: "Done.").url, tmp_path / "tasks/service/easy"
    m3inspect(*run_arguments(tmp_path, url))
    assert [(one["id"], one["question"]) for one in records_in(tmp_path)] == [
        ("lego__count", "Do the easy one."),
        ("lego__sort", "Do the standard one."),
        ("lego__sort__easy", "Do the easy one."),
    ]
    assert [task.id for task in read_folders(easy)] == ["lego__count", "lego__sort"]
    refused = m3inspect(*run_arguments(tmp_path, url, easy), code=2)
    assert "at lego__sort that had another question" in refused.stderr and len(records_in(tmp_path)) == 3


def test_all_that_is_missing_is_named_before_the_model_is_called(tmp_path, scripted):
    server = scripted(lambda request: "Done.")
    for name, script in {"a": "import absent.sub", "b": "import absent", "c": "def (", "d": ""}.items():
        make_task(tmp_path, script, name)
    said = m3inspect(*run_arguments(tmp_path, server.url), code=2).stderr
    assert "3 of 4 tasks cannot start" in said and "own__a and 1 more: a script imports absent" in said
    assert "own/c/verify.py cannot be run: invalid syntax" in said and not server.requests


@pytest.mark.parametrize(
    ("script", "missing"),
    [
        ("import os.path, numpy\ndef main():\n    from absent import x", ["absent"]),
        ("try:\n    import absent\nexcept ImportError:\n    pass", []),
        ("import absent, sys\nsys.path.insert(0, '.')\nimport solution", ["absent"]),
        ("import sys\nsys.path.append('..')\nfrom shared_setup import x", ["absent_too"]),
        ("from tasks.utils import pages", ["absent_three"]),
    ],
)
def test_only_imports_that_must_exist_are_checked(tmp_path, script, missing):
    task = suite_task(tmp_path, "standard", "a", script)
    (task.parent / "shared_setup.py").write_text("import absent_too")
    (tmp_path / "tasks/utils").mkdir()
    (tmp_path / "tasks/utils/pages.py").write_text("import absent_three")
    (tmp_path / "tasks/__init__.py").touch()
    assert read_imports(*read_folders(task)).missing == missing


def test_a_script_imports_from_the_tasks_package_and_consent_covers_that_file(tmp_path, scripted):
    task = suite_task(tmp_path, "standard", "a", "from tasks.utils import word; print(word)")
    (tmp_path / "tasks/__init__.py").touch()
    (tmp_path / "tasks/utils.py").write_text("word = 1")
    before = open_questions(read_folders(task))
    (tmp_path / "tasks/utils.py").write_text("word = 2")
    assert open_questions(read_folders(task)).keys() != before.keys()
    m3inspect(*run_arguments(tmp_path, scripted(lambda request: "Done.").url))
    assert records_in(tmp_path)[0]["verification"]["output"] == "2\n"


def test_imports_are_checked_after_a_setup_that_may_provide_them(tmp_path, scripted):
    setup = 'touch "$TRIAL_DIR/made.py"; echo "PYTHONPATH=$TRIAL_DIR" > "$TRIAL_ENV"'
    make_task(tmp_path, "import made", "a", setup=setup)
    make_task(tmp_path, "import absent", "b", setup=setup)
    m3inspect(*run_arguments(tmp_path, (server := scripted(lambda request: "Done.")).url))
    provided, lacking = records_in(tmp_path)
    assert provided["passed"] and "imports absent" in lacking["harness_error"] and len(server.requests) == 1


def test_a_missing_dump_is_named_with_its_source(tmp_path, dead_url, postgres):
    suite_task(tmp_path, "standard", "a", mcp=["postgres"])
    said = m3inspect(*run_arguments(tmp_path, dead_url), env=postgres, code=2).stderr
    assert "storage.mcpmark.ai/postgres/lego.backup" in said and "pg_restore -d lego" in said


def test_trials_that_create_roles_do_not_collide_even_in_two_runs(tmp_path, scripted, postgres):
    npm_program("dbhub")
    create = Answer(calls=[("postgres__execute_sql", {"sql": "CREATE ROLE analyst"})])
    busy, idle = scripted(in_turn(create, "Done.")), scripted(lambda request: "No.")
    make_task(tmp_path, HAS_ROLES, files={"state.sql": "CREATE ROLE seeded"}, mcp=["postgres"])
    before = databases(postgres), query(postgres, "SELECT rolname FROM pg_roles")
    (other := tmp_path / "other").mkdir()
    arguments = command(*run_arguments(other, idle.url, tmp_path / "tasks"), "--trials", 2, "--json")
    with subprocess.Popen(arguments, env=os.environ | postgres, stdout=subprocess.PIPE) as process:
        assert m3json(*run_arguments(tmp_path, busy.url), "--trials", 2, env=postgres)["passed"] == 2
        assert json.load(process.stdout)["failed"] == 2
    assert not any(one["steps"][0]["calls"][0]["is_error"] for one in records_in(tmp_path))
    assert (databases(postgres), query(postgres, "SELECT rolname FROM pg_roles")) == before


def test_a_role_that_someone_else_makes_during_a_trial_stays(tmp_path, scripted, postgres):
    npm_program("dbhub")
    computed = "DO $$ BEGIN EXECUTE 'CREATE ROLE ' || 'rea' || 'der'; END $$; GRANT SELECT ON t TO reader"
    calls = Answer(calls=[("postgres__execute_sql", {"sql": 'create\nuser "Ana Lyst"'})])
    turns = in_turn(calls, "Done.")

    def answer(request):
        if ("colleague",) not in query(postgres, "SELECT rolname FROM pg_roles"):
            query(postgres, "CREATE ROLE colleague")
        return turns(request)

    make_task(tmp_path, "", files={"state.sql": f"CREATE TABLE t (); {computed}"}, mcp=["postgres"])
    before = set(query(postgres, "SELECT rolname FROM pg_roles"))
    said = m3inspect(*run_arguments(tmp_path, scripted(answer).url), env=postgres).stderr
    left = set(query(postgres, "SELECT rolname FROM pg_roles")) - before
    query(postgres, "DROP ROLE IF EXISTS colleague")
    assert not records_in(tmp_path)[0]["steps"][0]["calls"][0]["is_error"]
    assert left == {("colleague",)} and "the new role colleague, so it stays" in said
