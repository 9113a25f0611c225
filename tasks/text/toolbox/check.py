"""The check that these tasks share: the final reply states the right number."""

import json
import os
import re
import sys
from pathlib import Path


def expect(answer):
    """The number may be rounded to two decimals, and may have commas between its thousands."""
    reply = json.loads(Path(os.environ["MCP_MESSAGES"]).read_bytes())[-1]["content"][0]["text"]
    numbers = re.findall(r"(?<![\w.-])\d+(?:,\d{3})*(?:\.\d+)?", reply)
    if not any(abs(float(number.replace(",", "")) - answer) <= 0.005 for number in numbers):
        sys.exit(f"The reply does not state {answer}.")
    print(f"The reply states {answer}.")
