"""Make the synthetic sample, for a workspace that has no data of its own."""

from pathlib import Path

from skypicket.data.sample import write_sample
from skypicket.progress import say


def run(out: Path) -> None:
    write_sample(out)
    say("Drew a synthetic sample. It shows the pipeline at work, and says nothing about real drones.")
