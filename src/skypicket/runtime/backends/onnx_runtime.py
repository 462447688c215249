"""ONNX Runtime, on the CPU or on CUDA."""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

from ..errors import SkypicketError
from ..host import usable_cores
from ..images import Floats, Image
from ..telemetry import switch_off


class OnnxRuntimeBackend:
    def __init__(self, onnx: Path, *, cuda: bool = False) -> None:
        switch_off("onnxruntime")
        import onnxruntime

        if cuda and hasattr(onnxruntime, "preload_dlls"):  # finds the CUDA and cuDNN that pip installed
            with redirect_stdout(sys.stderr):
                onnxruntime.preload_dlls()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        options.log_severity_level = 3
        options.add_session_config_entry("session.force_spinning_stop", "1")  # frees the cores between frames
        provider = "CUDAExecutionProvider" if cuda else "CPUExecutionProvider"
        self._session = onnxruntime.InferenceSession(
            onnx.read_bytes(), options, providers=[provider], enable_fallback=0
        )
        if provider not in self._session.get_providers():  # it moves to the CPU with only a warning
            raise SkypicketError(
                "ONNX Runtime cannot use CUDA. Check the driver, and the CUDA and cuDNN that it needs."
            )
        self._input = self._session.get_inputs()[0].name

    def __call__(self, frame: Image) -> Floats:
        output: Floats = self._session.run(None, {self._input: frame[None]})[0][0]
        return output


def has_cuda_build() -> bool:
    spec = find_spec("onnxruntime")
    return bool(spec and spec.origin and any(Path(spec.origin).parent.glob("capi/*providers_cuda*")))
