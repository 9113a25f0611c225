"""The paid invoices are in the archive, and nothing else has changed."""

import os
import sys
from pathlib import Path

root = Path(os.environ["FILESYSTEM_TEST_DIR"])
initial = Path(__file__).parents[1] / "state"


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


wanted, found = files(initial), files(root)
wanted["archive/1041.txt"] = wanted.pop("inbox/scan-a.txt")
wanted["archive/1043.txt"] = wanted.pop("inbox/scan-c.txt")
if wrong := sorted(name for name in wanted.keys() | found.keys() if wanted.get(name) != found.get(name)):
    sys.exit(f"These files are not as they should be: {', '.join(wrong)}")
print("Both paid invoices are archived.")
