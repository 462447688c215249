"""Ultralytics' own loading and export, set up to run at their best."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from skypicket.models.network import Network
from skypicket.runtime.telemetry import switch_off


def open_model(path: Path | str) -> Any:
    switch_off("openvino", "onnxruntime")
    from ultralytics import YOLO

    return YOLO(path, task="detect")


def export(weights: Path, kind: str, input_hw: Sequence[int]) -> Path:
    # Its OpenVINO export calls this tracer, whose public name PyTorch has dropped.
    with patch.object(torch.jit, "trace", torch.jit._trace.trace, create=True):
        return Path(open_model(weights).export(format=kind, imgsz=list(input_hw), device="cpu"))


def save_stock(name: str, classes: int, folder: Path, learned: Network | None = None) -> Path:
    """A stock model as a `.pt` file, untrained or with the weights of `learned`."""
    from ultralytics.nn.tasks import DetectionModel

    model, path = open_model(f"{name}.yaml"), folder / f"{name}.pt"
    arguments, model.model = model.model.args, DetectionModel(f"{name}.yaml", nc=classes, verbose=False)
    if learned:
        model.model.load_state_dict(learned.state_dict())
    model.model.args, model.ckpt = arguments, {}
    model.save(path)
    return path


def give_torch(threads: int) -> None:
    """Ultralytics pre-processes with PyTorch, whose spare threads would spin on the cores that an export needs."""
    from ultralytics.utils import torch_utils

    torch_utils.NUM_THREADS = threads
    torch.set_num_threads(threads)
