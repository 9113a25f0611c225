"""open.csv lists the open invoices, and nothing else has changed."""

import os
import sys
from pathlib import Path

root = Path(os.environ["FILESYSTEM_TEST_DIR"])
initial = Path(__file__).parents[1] / "state"


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


wanted, found = files(initial), files(root)
rows = found.pop("open.csv", b"").decode(errors="replace").split()
if rows != ["invoice,total", "1042,310.00", "1044,899.75", "sum,1209.75"]:
    sys.exit(f"open.csv is missing or has the wrong rows: {rows}")
if wrong := sorted(name for name in wanted.keys() | found.keys() if wanted.get(name) != found.get(name)):
    sys.exit(f"These files are not as they should be: {', '.join(wrong)}")
print("The open invoices add up to 1209.75.")
