"""Which objects and frames a batch is cut from."""

import math

import numpy as np

from skypicket.training.cutting import Place, draw
from skypicket.training.frames import FrameStore, ScaledFrame

# When the frames do not all fit in memory:
LEAST_NEW_FRAMES_PER_BATCH = 2
MOST_NEW_FRAMES_PER_SECOND = 15  # beyond those, under a budget in minutes, which decoding would otherwise use up


class Places:
    def __init__(self, store: FrameStore, seed: int, seconds: float | None) -> None:
        self.store = store
        # A rare class is drawn more often than its share, and less often than a common one.
        counts = np.bincount(np.concatenate([frame.class_ids for frame in store.frames]))
        self.class_weights = np.maximum(counts, 1) ** -0.5
        self.frame_weights = np.array([self.class_weights[frame.class_ids].max(initial=0) for frame in store.frames])
        self.window = self.order = np.random.default_rng(seed).permutation(len(store.frames))
        self.sweep = min(len(self.order), MOST_NEW_FRAMES_PER_SECOND * (seconds or math.inf))

    def slide(self, number: int, progress: float) -> None:
        """A window moves over the shuffled frames, so a dataset larger than memory costs few decodes per batch."""
        if not self.store.holds_all:
            start = max(number * LEAST_NEW_FRAMES_PER_BATCH, int(progress * self.sweep))
            self.window = self.order.take(np.arange(start, start + max(self.store.capacity // 2, 1)), mode="wrap")

    def objects(self, count: int, rng: np.random.Generator) -> list[Place]:
        """There are none if no frame in the window has a box."""
        weights = self.frame_weights[self.window]
        drawn = self.window[draw(weights, count if weights.any() else 0, rng)]
        frames = [self.store.get(int(index)) for index in drawn]
        return [(frame, frame.xyxy[draw(self.class_weights[frame.class_ids], 1, rng)[0]]) for frame in frames]

    def frames(self, count: int, rng: np.random.Generator) -> list[ScaledFrame]:
        return [self.store.get(int(index)) for index in rng.choice(self.window, count)]
