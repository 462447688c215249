"""Decoding and scaling, shared by validation, training and inference so that all see the same pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from .errors import SkypicketError, require_access

Image = NDArray[np.uint8]  # (height, width, 3), BGR
Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"})
PAD_GREY = 114

# We report unreadable images ourselves. JetPack's OpenCV 4.8 has this function at the top.
getattr(cv2.utils, "logging", cast(Any, cv2)).setLogLevel(0)


def list_files(folder: Path, suffixes: frozenset[str] = IMAGE_SUFFIXES) -> list[Path]:
    """Files at any depth, in name order, less hidden files and archive litter."""
    found: list[Path] = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        require_access(path)
        if path.is_dir():
            found += list_files(path, suffixes)
        elif path.suffix.lower() in suffixes:
            found.append(path)
    return found


def decode_image(content: bytes, name: str) -> Image:
    """8-bit BGR, turned upright by its EXIF orientation."""
    try:
        image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        image = None
    if image is not None and image.dtype == np.uint16:
        # Thermal cameras fill only 10 to 14 of the 16 bits, and the top 8 would be black.
        bits = int(image.max()).bit_length()
        image = (image.astype(np.uint16) >> (8 if bits > 14 else max(bits - 8, 0))).astype(np.uint8)
    if image is None or image.dtype != np.uint8:
        raise SkypicketError(f"{name} is empty, cut short or not an image. Replace it or remove it.")
    return cast(Image, image)


def read_image(path: Path) -> Image:
    return decode_image(path.read_bytes(), str(path))


def write_image(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def fit_scale(source_hw: Sequence[int], input_hw: Sequence[int]) -> float:
    return min(input_hw[0] / source_hw[0], input_hw[1] / source_hw[1])


def scale_to_fit(image: Image, input_hw: tuple[int, int]) -> tuple[Image, Floats]:
    """Resize to fit, keeping the aspect ratio. Also returns the factors that map a source xyxy box onto the result."""
    height, width = image.shape[:2]
    scale = fit_scale((height, width), input_hw)
    new_width, new_height = max(round(width * scale), 1), max(round(height * scale), 1)
    # Bilinear sampling skips pixels below half size, and a far drone may be those pixels: halve first.
    while image.shape[1] > 2 * new_width and image.shape[0] > 2 * new_height:
        image = cast(Image, cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)))
    if image.shape[:2] != (new_height, new_width):
        image = cast(Image, cv2.resize(image, (new_width, new_height)))
    return image, np.array([new_width / width, new_height / height] * 2, np.float32)


def letterbox(image: Image, input_hw: tuple[int, int]) -> tuple[Image, Floats]:
    scaled, factors = scale_to_fit(image, input_hw)
    return pad(scaled, input_hw), factors


def pad(image: Image, input_hw: tuple[int, int]) -> Image:
    """With grey, at the right and bottom."""
    below, right = input_hw[0] - image.shape[0], input_hw[1] - image.shape[1]
    if below or right:
        image = cast(Image, cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(PAD_GREY,) * 3))
    return np.ascontiguousarray(image)
