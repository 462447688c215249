"""Cameras and streams. Only the newest frame waits, and a lost source is opened again."""

import logging
import re
import threading
import time
from collections.abc import Generator
from pathlib import Path
from typing import cast

import cv2

from ..errors import SkypicketError
from ..images import Image
from ..secrets import without_secrets
from .shot import Shot, frame_rate

log = logging.getLogger(__name__)

STREAM = re.compile(r"(rtsps?|rtmp|https?|udp|srt)://", re.IGNORECASE)
CAMERA = re.compile(r"\d+|/dev/(video\d+|v4l/.+)")
GSTREAMER_LINK = " ! "
TIMEOUTS = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 10_000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 5_000)
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.25, 5.0


def is_live(source: str) -> bool:
    named_like_a_camera = STREAM.match(source) or CAMERA.fullmatch(source) or GSTREAMER_LINK in source
    return bool(named_like_a_camera) and (source.startswith("/dev/") or not Path(source[:255]).exists())


class LiveSource:
    def __init__(self, address: str) -> None:
        self._address, self.name = address, without_secrets(address)
        self._newest: Shot | None = None
        self._changed, self._stop = threading.Condition(), threading.Event()

    def shots(self) -> Generator[Shot, None, None]:
        """A source that cannot be opened at the start is an error: its address is the likeliest cause."""
        capture = self._open()
        if not capture.isOpened():
            raise SkypicketError(f"{self.name} cannot be opened. Check the address and password, and that it is on.")
        if self._address.lower().startswith("http") and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:
            raise SkypicketError(f"{self.name} is a recording, not a live stream. Download it first.")
        reader = threading.Thread(target=self._read, args=(capture,), daemon=True)
        reader.start()
        try:
            while reader.is_alive():
                with self._changed:
                    self._changed.wait_for(lambda: self._newest, timeout=1)
                    shot, self._newest = self._newest, None
                if shot:
                    yield shot
            raise SkypicketError(f"Reading {self.name} stopped.")
        finally:
            self._stop.set()
            reader.join()

    def _open(self) -> cv2.VideoCapture:
        if STREAM.match(self._address):
            return cv2.VideoCapture(self._address, cv2.CAP_FFMPEG, TIMEOUTS)
        if GSTREAMER_LINK in self._address:
            if not cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER):
                raise SkypicketError("This OpenCV was built without GStreamer. JetPack's has it, and pip's does not.")
            return cv2.VideoCapture(self._address, cv2.CAP_GSTREAMER, TIMEOUTS)
        return cv2.VideoCapture(
            f"/dev/video{self._address}" if self._address.isdigit() else self._address, cv2.CAP_V4L2
        )

    def _read(self, capture: cv2.VideoCapture) -> None:
        started, number, wait, outages = time.monotonic(), 0, 0.0, 0
        while not self._stop.is_set():
            if (image := capture.read()[1]) is None:
                if not wait:
                    log.warning("Lost %s. Reconnecting.", self.name)
                wait = min(2 * wait or FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
                capture.release()
                if not self._stop.wait(wait):
                    capture = self._open()
                continue
            if wait:
                log.warning("%s is back.", self.name)
                wait, outages = 0.0, outages + 1
            with self._changed:
                self._newest = Shot(
                    self.name, number, cast(Image, image), time.monotonic() - started, frame_rate(capture), outages
                )
                self._changed.notify()
            number += 1
        capture.release()
