"""Inference engines. A back end maps one letterboxed frame to a (4 + classes, anchors) array: xyxy, then scores."""

from collections.abc import Callable
from pathlib import Path

from .host import usable_cores
from .images import Floats, Image
from .telemetry import switch_off

Backend = Callable[[Image], Floats]


class OnnxRuntimeBackend:
    def __init__(self, onnx: Path) -> None:
        switch_off("onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(onnx.read_bytes(), options, providers=["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, frame: Image) -> Floats:
        output: Floats = self._session.run(None, {self._input: frame[None]})[0][0]
        return output
