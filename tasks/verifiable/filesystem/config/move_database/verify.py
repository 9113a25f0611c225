"""Only the production services on the old host have moved."""

import os
import sys
from pathlib import Path

root = Path(os.environ["FILESYSTEM_TEST_DIR"])
initial = Path(__file__).parents[1] / "state"


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


wanted, found = files(initial), files(root)
for name in ("services/billing.ini", "services/stock.ini"):
    wanted[name] = wanted[name].replace(b"db-old", b"db-new")
if wrong := sorted(name for name in wanted.keys() | found.keys() if wanted.get(name) != found.get(name)):
    sys.exit(f"These files are not as they should be: {', '.join(wrong)}")
print("Billing and stock use the new host.")
