"""Messages and progress on standard error: a live bar on a terminal, an occasional line in a log."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
SECONDS_BETWEEN_LINES = 15


def say(message: str, style: str | None = None) -> None:
    console.print(message, style=style)


@contextmanager
def progress_bar(title: str, already_done: float = 0.0) -> Iterator[Callable[[float, str], None]]:
    """Yield `update(fraction_done, note)`."""
    started = last_line = time.monotonic()
    columns = (TextColumn(title, markup=False), BarColumn(), TaskProgressColumn(), TextColumn("{task.description}"))
    with Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=1.0, completed=0)

        def update(done: float, note: str) -> None:
            nonlocal last_line
            now = time.monotonic()
            left = round((now - started) * max(1 - done, 0) / max(done - already_done, 1e-6))
            status = f"{left // 60}:{left % 60:02d} left  {note}"
            bar.update(task, completed=done, description=status)
            if not console.is_terminal and now - last_line >= SECONDS_BETWEEN_LINES:
                last_line = now
                say(f"{title} {done:4.0%}  {status}")

        yield update


def track[Item](items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    with progress_bar(title) as update:
        for done, item in enumerate(items, 1):
            yield item
            update(done / total, "")


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Standard output is for the result alone, whatever a driver or a step prints."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)
