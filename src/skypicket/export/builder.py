"""Writing one network, in any precision, as a bundle that runs."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from skypicket.config.settings import ExportSettings
from skypicket.data.dataset import Dataset
from skypicket.data.geometry import trained_scale
from skypicket.devices.target import Target
from skypicket.evaluation.predict import spread
from skypicket.export.crowded_frame import crowded_frame
from skypicket.export.fp16 import halve
from skypicket.export.int8 import quantise
from skypicket.export.onnx_file import PrecisionError, check_exact, write_onnx
from skypicket.models.cpu import use_cores
from skypicket.models.deployed import Deployed
from skypicket.models.network import Network
from skypicket.runtime.backends.onnx_runtime import OnnxRuntimeBackend
from skypicket.runtime.backends.probe import Probe
from skypicket.runtime.bundle import ONNX, PROBE, Bundle
from skypicket.runtime.host import usable_cores
from skypicket.runtime.images import Image, letterbox
from skypicket.runtime.watch.alerts import UNTUNED

CALIBRATION_FRAMES = 64


class BundleBuilder:
    def __init__(self, dataset: Dataset, input_hw: tuple[int, int], nms_iou: float, trained_scale: float = 0.0) -> None:
        use_cores(usable_cores())
        self.dataset, self.input_hw, self.nms_iou = dataset, input_hw, nms_iou
        self.trained_scale = trained_scale
        self.probe_frame = crowded_frame(dataset, dataset.split("val"), input_hw)

    @classmethod
    def for_target(cls, dataset: Dataset, trained_hw: Sequence[int], target: Target, settings: ExportSettings) -> Self:
        scale = trained_scale(dataset.split("train"), trained_hw) if settings.windows else 0.0
        return cls(dataset, target.input_hw(trained_hw), settings.nms_iou, scale)

    def build(self, network: Network, precision: str, threshold: float, folder: Path) -> Bundle:
        """The bundle holds only what the runtime reads."""
        folder.mkdir(parents=True)
        reference = Deployed(network)
        probe = Probe(self.probe_frame, reference.infer(self.probe_frame))
        write_onnx(self._converted(network, precision, probe), self.input_hw, folder / ONNX)
        if precision == "fp32":
            check_exact(reference.infer, OnnxRuntimeBackend(folder / ONNX), [self.probe_frame])
        probe.save(folder / PROBE)
        return Bundle.seal(
            folder,
            model=network.name,
            classes=network.classes,
            input_hw=self.input_hw,
            trained_scale=self.trained_scale,
            threshold=threshold,
            nms_iou=self.nms_iou,
            precision=precision,
            alert=UNTUNED,
            refused_backends={},
            lineage={},
        )

    def calibration_frames(self) -> Iterator[Image]:
        yield self._crowded_train_frame
        for frame in spread(self.dataset.split("train"), CALIBRATION_FRAMES):
            yield letterbox(self.dataset.image(frame), self.input_hw)[0]

    @cached_property
    def _crowded_train_frame(self) -> Image:
        return crowded_frame(self.dataset, self.dataset.split("train"), self.input_hw)

    def _converted(self, network: Network, precision: str, probe: Probe) -> Deployed:
        if precision == "int8":
            return quantise(network, self.calibration_frames(), self._crowded_train_frame)
        if precision == "fp32":
            return Deployed(network)
        # CPU back ends widen FP16 and so hide an overflow. PyTorch really computes in it.
        frames = [self.probe_frame, *(np.full_like(self.probe_frame, level) for level in (0, 255))]
        deployed = halve(network, frames)
        outputs = [deployed.infer(frame) for frame in frames]
        if not np.isfinite(outputs).all():
            raise PrecisionError("it overflows on a real, black or white frame")
        if fault := probe.fault_of(lambda _: outputs[0], precision):
            raise PrecisionError(fault)
        return deployed
