"""Regular expressions that are compiled when first used. A command uses few of those that it imports."""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self._source, self._flags), name))
        return found


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Call its methods: the functions of `re` do not accept it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))
