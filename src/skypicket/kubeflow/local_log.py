"""What `kfp.local` prints, less its account of every task's inputs and outputs."""

import io
import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

CHATTER = re.compile(r"-+$|\[KFP Executor [^\]]* INFO\]")
INPUTS_START = "Got executor_input:\n"  # indented JSON follows


class Messages(io.StringIO):
    """It is given a task's output a line at a time."""

    in_inputs = False

    def write(self, text: str) -> int:
        if text.strip() and not (self.in_inputs and text.startswith(("{", " ", "}"))):
            self.in_inputs = text.endswith(INPUTS_START)
            if not CHATTER.match(text):
                print(text.rstrip("\n"), file=sys.stderr)
        self.in_inputs &= not text.startswith("}")
        return len(text)


@contextmanager
def only_messages() -> Iterator[None]:
    """The tasks' own messages, and Kubeflow's errors, go to standard error."""
    logging.disable(logging.INFO)
    try:
        with warnings.catch_warnings(), redirect_stdout(Messages()):
            warnings.filterwarnings("ignore", module=r"kfp\.local")  # about images and limits, which mean nothing here
            yield
    finally:
        logging.disable(logging.NOTSET)
