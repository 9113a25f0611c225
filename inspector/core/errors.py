"""The errors that are expected, each with its exit code."""

import errno
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class InspectorError(Exception):
    """An error whose message names the place, the cause and the next step."""

    exit_code = 2


class InputError(InspectorError):
    """An error in a file, a setting or an argument."""


class ServiceError(InspectorError):
    """A failure of something outside, such as the download of a model."""

    exit_code = 3


class InspectorWarning(UserWarning):
    """A warning that something was skipped or assumed, and the work went on."""


def show_warnings_with(show: Callable[[str], object]) -> None:
    """From now on, each InspectorWarning's message goes to `show`. Other warnings are shown as before."""
    previous = warnings.showwarning

    def route(message: Warning | str, category: type[Warning], *place: Any, **options: Any) -> None:
        if issubclass(category, InspectorWarning):
            show(str(message))
        else:
            previous(message, category, *place, **options)

    warnings.showwarning = route


def reason(error: BaseException) -> str:
    """A library's or the system's error as one line."""
    if isinstance(error := innermost(error), OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def innermost(error: BaseException) -> BaseException:
    """The first error of a group, in which asynchronous libraries wrap theirs."""
    return innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def unreadable(path: Path, error: BaseException) -> InputError:
    return InputError(f"{path}: cannot read the file: {reason(error)}.")


@contextmanager
def os_errors_as(words: str) -> Iterator[None]:
    """Raises an OSError of the block as an InputError: the words, and then the system's reason."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{words}: {reason(error)}.") from None


def lack_of_space(error: BaseException) -> InputError | None:
    """The error to show in place of an unexpected one, if that comes from a full disk."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(lack_of_space, error.exceptions)), None)
    if isinstance(error, OSError):
        # shutil and tempfile keep only the words of the error that they met.
        signs = [
            *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
            "No usable temporary directory",
        ]
        if cause := next((sign for sign in signs if sign in str(error) or error.errno == errno.ENOSPC), None):
            place = error.filename or "the output or a temporary file"
            return InputError(f"cannot write {place}: {cause.lower()}. Free some space, and try again.")
    earlier = error.__cause__ or error.__context__
    return lack_of_space(earlier) if earlier else None
