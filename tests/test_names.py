"""A name means one thing in the package."""

import re
from collections import Counter

from tests.support import ROOT


def test_no_two_classes_share_a_name():
    sources = (path.read_text() for path in (ROOT / "inspector").rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"^ *class (\w+)", text, re.M))
    assert "Trajectory" in names and [name for name, count in names.items() if count > 1] == []
