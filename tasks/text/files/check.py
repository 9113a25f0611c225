"""The check that these tasks share: the files have the wanted changes and no others."""

import json
import os
import sys
from pathlib import Path

FOLDER, GONE = "(a folder)", None


def contents(root):
    return {
        path.relative_to(root).as_posix(): path.read_text(errors="replace").strip()
        if path.is_file()
        else FOLDER
        for path in root.rglob("*")
    }


def expect(changes, reply_holds=""):
    wanted = contents(Path(__file__).with_name("state")) | changes
    found = contents(Path(os.environ["FILESYSTEM_TEST_DIR"]))
    if wrong := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
        sys.exit(f"These are not as they should be: {', '.join(wrong)}")
    messages = json.loads(Path(os.environ["MCP_MESSAGES"]).read_bytes())
    if reply_holds.lower() not in messages[-1]["content"][0]["text"].lower():
        sys.exit(f"The reply does not state {reply_holds}.")
    print("The files and the reply are as they should be.")
