"""Making sure that killing a run leaves nothing of it behind."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

DRIVER = "SKYPICKET_DRIVER_PID"


def exit_with_parent() -> None:
    """End this process once its parent has gone, so that a rerun never trains beside a leftover."""
    parent = os.getppid()
    _exit_unless(lambda: os.getppid() == parent)


def exit_with_driver() -> None:
    """The same, where a shell stands between this process and the one that drives the run."""
    if driver := os.environ.get(DRIVER):
        _exit_unless(Path("/proc", driver).exists)


def _exit_unless(wanted: Callable[[], bool]) -> None:
    def watch() -> None:
        while wanted():
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
