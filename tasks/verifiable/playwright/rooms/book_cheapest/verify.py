"""Cedar was booked once, for three hours."""

import json
import os
import sys
from pathlib import Path

lines = Path(os.environ["SITE_SUBMISSIONS"]).read_bytes().splitlines()
sent = [(one["path"], one["data"]) for one in map(json.loads, lines)]
if sent != [("/book", {"room": "Cedar", "hours": "3"})]:
    sys.exit(f"The site should have got one booking of Cedar for 3 hours, but got {sent}")
print("Cedar is booked.")
