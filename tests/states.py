"""A real PostgreSQL server, a real browser, and verifiable tasks of the tests' own making."""

import json
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.endpoints import Answer, free_port, model_table
from tests.mcp_servers import settings_with
from tests.support import ROOT, program

VERIFIABLE = ROOT / "tasks" / "verifiable"
# With characters that an address must quote.
PASSWORD = "p@ss/w0rd#x"


@pytest.fixture(scope="session")
def postgres():
    """The variables of a new server. Its programs refuse root."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(debian[-1] if debian else program("initdb")).parent
    user, port = pwd.getpwnam("postgres").pw_uid if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:

        def run(name, *arguments):
            command = [programs / name, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run(
            "initdb",
            "-U",
            "postgres",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "--no-sync",
            "-E",
            "UTF8",
        )
        run("pg_ctl", "-o", f"-F -p {port} -h 127.0.0.1 -k {folder}", "-l", "log", "-w", "start")
        try:
            yield {"POSTGRES_HOST": "127.0.0.1", "POSTGRES_PORT": str(port), "POSTGRES_PASSWORD": PASSWORD}
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


def query(postgres, statement, database="postgres"):
    address = f"host=127.0.0.1 port={postgres['POSTGRES_PORT']} user=postgres dbname={database}"
    with psycopg.connect(address, password=PASSWORD, autocommit=True) as db:
        cursor = db.execute(statement)
        return cursor.fetchall() if cursor.description else None


def databases(postgres):
    return sorted(query(postgres, "SELECT datname FROM pg_database"))


@pytest.fixture
def own_tmp():
    """A temporary folder for the program alone. Its path is short, as Chromium's sockets need."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def processes_using(folder):
    """The live processes whose environment or command line names the folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if str(folder) in " ".join([*process.environ().values(), *process.cmdline()]):
                found.append(process.cmdline())
    return found


def make_task(folder, verify, name="job", files=None, **meta):
    """A task of the category `own`, on the toolbox's files unless `mcp` says otherwise."""
    task = folder / "tasks" / "own" / name
    parts = {
        "meta.json": json.dumps({"mcp": ["files"], **meta}),
        "description.md": "Do it.",
        "verify.py": verify,
    }
    for path, text in (parts | (files or {})).items():
        (task / path).parent.mkdir(parents=True, exist_ok=True)
        (task / path).write_text(text)
    return task


def run_arguments(folder, url, tasks=None, servers=None):
    config = settings_with(folder, servers, model_table("m", url, retries=0), toolbox=["files"])
    return "run", tasks or folder / "tasks", "--model", "m", "--out", folder / "run.jsonl", "--config", config


def records_in(folder):
    records = map(json.loads, (folder / "run.jsonl").read_text().splitlines())
    return sorted(records, key=lambda record: (record["id"], record.get("trial")))


def playing_gold(request, spoil=lambda steps: steps):
    """A scripted model's answer: the gold's next step for the sample task that is asked."""
    golds = map(json.loads, (VERIFIABLE / "gold.jsonl").read_text().splitlines())
    gold = next(one for one in golds if one["question"] in request.messages[1]["content"])
    steps = spoil(gold["steps"])
    if request.turn >= len(steps):
        return Answer(gold["final_reply"])
    return Answer(
        calls=[(c["name"].replace("/", "__"), c["arguments"]) for c in steps[request.turn]["calls"]]
    )
