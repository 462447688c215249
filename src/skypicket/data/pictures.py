"""Opening images and video, within the limit on their size."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import PIL.Image
from PIL import ExifTags

from skypicket.data.findings import RefusalError
from skypicket.data.tree import suffix
from skypicket.runtime.bundle import file_digest
from skypicket.runtime.errors import SkypicketError
from skypicket.runtime.images import Image, decode_image
from skypicket.runtime.watch.shot import Shot
from skypicket.runtime.watch.video import read_video

MOST_PIXELS = 100_000_000
FEWEST_KEPT_FRAMES = 30
MODES = {"L": "grey", "LA": "grey with alpha", "RGBA": "colour with alpha", "I;16": "16-bit grey", "CMYK": "CMYK"}
warnings.filterwarnings("ignore", module="PIL")


@dataclass(frozen=True, eq=False)
class Picture:
    image: Image
    digest: str
    orientation: int = 1  # EXIF's; the image is already upright
    oddity: str | None = None


def open_image(path: Path, name: str) -> Picture:
    """The header is read first, so that a huge image is refused before it fills the memory."""
    content, orientation = path.read_bytes(), 1
    try:
        header = PIL.Image.open(io.BytesIO(content))
    except PIL.Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except (OSError, ValueError, SyntaxError, ImportError) as error:  # ultralytics makes Pillow try a HEIF plug-in
        raise SkypicketError("The file is empty, cut short or not an image. Replace it or remove it.") from error
    if header.width * header.height > MOST_PIXELS:
        raise _too_large(name)
    image = decode_image(content, "The file")
    if "exif" in header.info:
        with suppress(OSError, ValueError, SyntaxError):
            orientation = header.getexif().get(ExifTags.Base.Orientation, 1)
    kind = "JPEG" if header.format == "MPO" else header.format
    misnamed = kind != PIL.Image.registered_extensions().get(suffix(name))
    oddity = f"really a {kind}" if misnamed else MODES.get(header.mode)
    return Picture(image, hashlib.sha256(content).hexdigest(), orientation, oddity)


def open_video(path: Path, name: str) -> Iterator[tuple[Shot, str]]:
    """Every frame, with a hash that does not depend on the decoder."""
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MOST_PIXELS:
        raise _too_large(name)
    digest = file_digest(path)
    for shot in read_video(path):
        yield shot, frame_digest(digest, shot.number)


def frame_count(video: Path) -> int:
    return int(cv2.VideoCapture(str(video.absolute()), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT))


def frame_digest(video: str, frame: int) -> str:
    return hashlib.sha256(f"{video} {frame}".encode()).hexdigest()


def sampling_step(labelled: list[int], fps: float, wanted_fps: float) -> int:
    """Keep one labelled frame in this many. Neighbours teach the same thing, but a short clip has few to spare."""
    labelled_fps = fps * len(labelled) / (max(labelled) - min(labelled) + 1)
    return max(min(round(labelled_fps / wanted_fps), len(labelled) // FEWEST_KEPT_FRAMES), 1)


def _too_large(name: str) -> RefusalError:
    return RefusalError("over-limit", f"It has over {MOST_PIXELS:,} pixels. Cut it up or shrink it.", name)
