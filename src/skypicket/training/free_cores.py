"""How many cores other programs leave. With one thread too many, every operation waits for the one without a core."""

import math
import os
import time

import psutil

SAMPLE_SECONDS = 1.0
IGNORED_LOAD = 0.4  # cores


class FreeCores:
    def __init__(self) -> None:
        self._cores = os.sched_getaffinity(0)
        self._free = len(self._cores)
        self._since, self._used = time.monotonic(), self._used_by_others()

    def count(self) -> int:
        """Over the last second or so, and at least 1."""
        if (elapsed := time.monotonic() - self._since) >= SAMPLE_SECONDS:
            used = self._used_by_others()
            taken = math.ceil((used - self._used) / elapsed - IGNORED_LOAD)
            self._free, self._since, self._used = max(len(self._cores) - max(taken, 0), 1), self._since + elapsed, used
        return self._free

    def _used_by_others(self) -> float:
        """CPU seconds, without those of programs that were told to give way."""
        times = psutil.cpu_times(percpu=True)
        busy = sum(each.user + each.system for core, each in enumerate(times) if core in self._cores)
        return float(busy - time.process_time())
