"""What is known of a trained model besides its weights."""

from collections.abc import Iterable
from pathlib import Path

TRAINING_RECORD = "training.json"
CURVES = "curves.csv"
DISTILLATION_CURVES = "distillation_curves.csv"
CHECKPOINT = "checkpoint.safetensors"  # in the scratch folder
SEEN_IMAGES = "seen_images.txt"


def write_seen_images(folder: Path, digests: Iterable[str]) -> None:
    (folder / SEEN_IMAGES).write_text("".join(f"{digest}\n" for digest in sorted(digests)))


def read_seen_images(folder: Path) -> set[str]:
    """Hashes of the images that this model, or one that it started from, was trained or tuned on."""
    return set((folder / SEEN_IMAGES).read_text().split())
