"""Only booking 72 was cancelled."""

import json
import os
import sys
from pathlib import Path

lines = Path(os.environ["SITE_SUBMISSIONS"]).read_bytes().splitlines()
sent = [(one["path"], one["data"]) for one in map(json.loads, lines)]
if sent != [("/cancel", {"booking": "72"})]:
    sys.exit(f"The site should have got one cancellation of booking 72, but got {sent}")
print("Booking 72 is cancelled.")
