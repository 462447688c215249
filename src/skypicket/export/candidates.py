"""Each stage in each precision, exported and scored on val through the runtime."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from skypicket.evaluation.matching import Matches
from skypicket.evaluation.metrics import best_threshold, score
from skypicket.evaluation.parity import measure_parity, parity_fault
from skypicket.evaluation.predict import SCORING_THRESHOLD, fair_sample, predict_and_match
from skypicket.export.builder import BundleBuilder
from skypicket.export.onnx_file import PrecisionError
from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.records import Record
from skypicket.runtime.backends.choice import ParityError
from skypicket.runtime.bundle import Bundle
from skypicket.runtime.detector import Detector
from skypicket.runtime.images import fit_scale

MOST_VAL_FRAMES = 1000


class Stage:
    """One network, and what PyTorch finds with it on val."""

    def __init__(self, name: str, network: Network, builder: BundleBuilder, threshold: float | None) -> None:
        self.name, self.network, self.builder = name, network, builder
        self.frames = fair_sample(builder.dataset.split("val"), MOST_VAL_FRAMES)
        infer = Deployed(network).infer
        detector = Detector(
            infer,
            network.classes,
            builder.input_hw,
            SCORING_THRESHOLD,
            builder.nms_iou,
            trained_scale=builder.trained_scale,
        )
        self.reference = self._match(detector, name)
        self.threshold = best_threshold(self.reference) if threshold is None else threshold
        self.val = score(self.reference, self.threshold)

    def candidates(self, precisions: Sequence[str], folder: Path) -> Iterator[Record]:
        """Each has its bundle in `folder`, under its `name`, and either `val` scores or a `fault`."""
        for precision in precisions:
            name = f"{self.name}-{precision}"
            try:
                outcome = self._check(self.builder.build(self.network, precision, self.threshold, folder / name), name)
            except PrecisionError as error:
                outcome = {"fault": str(error)}
            yield {"name": name, "stage": self.name, "precision": precision, **outcome}

    def _check(self, bundle: Bundle, name: str) -> Record:
        """Back ends are tried from the fastest. One that fails is struck off in the bundle, so it is never used."""
        scales = np.array([fit_scale((frame.height, frame.width), bundle.input_hw) for frame in self.frames])
        while True:
            try:
                detector = Detector.from_bundle(bundle, SCORING_THRESHOLD)
            except ParityError as error:
                return {"fault": next(iter(bundle.refused_backends.values()), error.fault)}
            matches = self._match(detector, name)
            parity = measure_parity(self.reference, matches, self.threshold, scales)
            if not (fault := parity_fault(parity)):
                return {"val": score(matches, self.threshold), "parity": parity}
            bundle = bundle.resealed(refused_backends={**bundle.refused_backends, detector.backend_name: fault})

    def _match(self, detector: Detector, name: str) -> Matches:
        return predict_and_match(detector, self.builder.dataset, self.frames, f"Scoring {name} on val")
