"""Reuses diagnoses. Most tests of the app open the same samples, which would be half of each start."""

from contextlib import contextmanager
from hashlib import sha256
from unittest import mock

from inspector.diagnosis.engine import diagnose

_CALLERS = "inspector.workspace.workspace", "inspector.scoring.explanation.explanation"
_known = {}


class _NotingRoots:
    """Notes what each file that a diagnosis looks for holds."""

    def __init__(self, roots):
        self._roots, self.contents = roots, {}

    def find(self, reference):
        self.contents[reference] = _content(self._roots, reference)
        return self._roots.find(reference)


def _content(roots, reference):
    return (path := roots.find(reference)) and sha256(path.read_bytes()).digest()


def _diagnose(gold, model, known):
    """Gives an earlier diagnosis where all the inputs are equal, and so are the images that it looked at."""
    roots = known.roots
    key = sha256(repr((gold, model, known._replace(roots=None))).encode()).digest()
    contents, diagnosis = _known.get(key, ({}, None))
    if diagnosis is None or any(_content(roots, name) != one for name, one in contents.items()):
        noting = _NotingRoots(roots)
        diagnosis = diagnose(gold, model, known._replace(roots=noting))
        _known[key] = noting.contents, diagnosis
    return diagnosis


@contextmanager
def diagnosed_once():
    with mock.patch(f"{_CALLERS[0]}.diagnose", _diagnose), mock.patch(f"{_CALLERS[1]}.diagnose", _diagnose):
        yield
