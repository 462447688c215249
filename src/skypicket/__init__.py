"""Train, test and release small drone detectors."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skypicket.api import Detector

__version__ = "0.1.0"
__all__ = ["Detector"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without NumPy or OpenCV.
    if name == "Detector":
        from skypicket.api import Detector

        return Detector
    raise AttributeError(f"module 'skypicket' has no attribute {name!r}")
