"""Failures that the user can put right. Each message gives the cause and the cure."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn


class SkypicketError(Exception):
    """Bad data, a failed gate or an unreachable service."""

    exit_code = 1


class UsageError(SkypicketError):
    """A wrong argument or setting."""

    exit_code = 2


def refuse_newer_format(found: int, newest_known: int, place: object) -> None:
    if found > newest_known:
        raise SkypicketError(f"{place} was written by a newer Skypicket. Upgrade to open it.")


def require_access(path: Path) -> None:
    """`exists`, `is_dir` and `is_file` answer False for a forbidden path, as they do for a missing one."""
    try:
        path.stat()
    except OSError as error:
        if isinstance(error, PermissionError):
            raise


@contextmanager
def report_errors() -> Iterator[None]:
    """Around a whole program: one message and an exit code, in place of a traceback."""
    try:
        yield
    except SkypicketError as error:
        _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        _fail("", 130)
    except OSError as error:
        if error.errno is None:
            raise
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.", 1)


def _fail(message: str, exit_code: int) -> NoReturn:
    if message:
        print(f"Error: {message}", file=sys.stderr)
    sys.exit(exit_code)
