"""Making sure that killing a run leaves nothing of it behind."""

import os
import threading
import time


def exit_with_parent() -> None:
    """End this process once its parent has gone, so that a rerun never trains beside a leftover."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
