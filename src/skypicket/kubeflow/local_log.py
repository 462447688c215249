"""What `kfp.local` prints, less its account of every task's inputs and outputs."""

import io
import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

CHATTER = re.compile(r"\s*$|-+$|\[KFP Executor .* INFO\]")
INPUTS_START, INPUTS_END = "Got executor_input:\n", "}\n"


class Messages(io.StringIO):
    """It is given a task's output a line at a time."""

    in_inputs = False

    def write(self, text: str) -> int:
        if self.in_inputs:
            self.in_inputs = text != INPUTS_END
        elif CHATTER.match(text):
            self.in_inputs = text.endswith(INPUTS_START)
        else:
            sys.stderr.write(text)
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
